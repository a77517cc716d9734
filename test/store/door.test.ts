import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { readRequest } from '../../collector/otlp/decode.ts'
import { checkFunction } from '../../store/duckdb/door/functions.ts'
import { IN_MEMORY, openDuckDB } from '../../store/duckdb/open.ts'
import { SQL_LIMITS } from '../../store/sql.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say } from '../support/traces.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
  await server.send(request(agentTurn([call('find', { q: 1 }, 'plain text'), say('done')])))
})
afterAll(() => server.close())

const run = (sql) => server.request('POST', '/api/sql', { sql })

test.each([
  ['SELECT count(*) FROM Turns;  -- how many', [[1]]],
  ['FROM tool_calls SELECT tool', [['find']]],
  ['SELECT count(*) FROM main.turns', [[1]]],
  ['WITH a AS (FROM turns), b AS (FROM a) SELECT (SELECT count(*) FROM b) FROM a', [[1]]],
  ['WITH turns AS (SELECT span_count FROM turns) FROM turns', [[4]]],
  ['WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n', [[6]]],
  ["SELECT DISTINCT key FROM spans, json_each(attributes) WHERE key LIKE '%tool.name'", [['gen_ai.tool.name']]],
  ["SELECT count(*) FROM spans WHERE attributes ->> 'gen_ai.tool.name' = 'find'", [[1]]],
  ['SELECT i FROM range(4) AS r(i) ORDER BY i DESC LIMIT 2', [[3], [2]]],
  [
    "SELECT count(*) FROM turns WHERE start_time < now() + INTERVAL '100 years' AND name <> 'DROP TABLE; read_csv'",
    [[1]],
  ],
  [
    "SELECT lpad('7', 3, '0'), printf('%5.1f%%', 2.0), format('{:.1f}', 2.0), repeat('ab', 2), range(2)",
    [['007', '  2.0%', '2.0', 'abab', [0, 1]]],
  ],
  ["SELECT column_name FROM (DESCRIBE turns) WHERE column_name = 'turn_id'", [['turn_id']]],
  ["PIVOT (SELECT kind FROM spans) ON kind IN ('model', 'tool')", [[2, 1]]],
])('runs %s', async (sql, rows) => {
  expect((await run(sql)).body).toMatchObject({ rows, truncated: false })
})

test('values come as JSON that loses nothing', async () => {
  const { body } = await run(`
    SELECT 9007199254740991 AS a, 9007199254740993 AS a, 1.5, 'NaN'::DOUBLE, NULL, [2::BIGINT], {k: 3::HUGEINT},
      start_time, start_time::DATE, INTERVAL 90 SECOND FROM turns`)
  expect(body.columns.slice(0, 2)).toEqual(['a', 'a'])
  expect(body.rows).toEqual([
    [
      9007199254740991,
      '9007199254740993',
      1.5,
      'NaN',
      null,
      [2],
      { k: 3 },
      '2026-12-01T00:00:00.000Z',
      '2026-12-01',
      '00:01:30',
    ],
  ])
})

test('refuses all that writes, or reads anything but the views', async () => {
  const file = join(server.data, 'telemetry.duckdb')
  const refused = [
    'DELETE FROM internal.spans',
    'WITH gone AS (DELETE FROM internal.spans RETURNING *) FROM gone',
    'WITH gone AS (DELETE FROM turns RETURNING *) FROM gone',
    'SELECT 1; DROP VIEW turns',
    'SELECT 1; SELECT 2',
    'SELECT 1\0; DROP VIEW turns',
    `COPY turns TO '${join(server.data, 'out.csv')}'`,
    "ATTACH ':memory:' AS other",
    'SET threads = 1',
    'PRAGMA database_list',
    'CALL checkpoint()',
    'EXPLAIN ANALYZE FROM turns',
    'SHOW ALL TABLES',
    'DESCRIBE internal.spans',
    'FROM internal.spans',
    'FROM telemetry.internal.spans',
    'FROM information_schema.tables',
    'FROM sqlite_master',
    'FROM duckdb_settings()',
    `FROM read_blob('${file}')`,
    `FROM '${file}'`,
    "FROM query('FROM internal.spans')",
    "FROM query_table('internal.spans')",
    `SELECT 1 FROM turns ORDER BY (SELECT count(*) FROM read_text('${file}'))`,
    'FROM range((SELECT count(*) FROM internal.spans))',
    'FROM turns JOIN LATERAL (FROM internal.progress) ON true',
    'VALUES ((SELECT count(*) FROM internal.spans))',
    'WITH sqlite_master AS (FROM sqlite_master) FROM sqlite_master',
    'WITH RECURSIVE sqlite_master AS (SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_master) FROM sqlite_master',
    'WITH a AS (FROM duckdb_tables), duckdb_tables AS (SELECT 1) FROM a',
    'FROM (WITH duckdb_views AS (SELECT 1) FROM duckdb_views) AS inside, duckdb_views',
    'WITH "internal.spans" AS (SELECT 1) FROM internal.spans',
    "SELECT current_setting('temp_directory')",
    "SELECT ('temp_directory').current_setting()",
    "SELECT list_transform(['threads'], lambda name: system.main.current_setting(name))",
    "SELECT json_serialize_plan('FROM internal.spans')",
    'SELECT pg_get_viewdef(1)',
    "SELECT repeat('x', 1500000000)",
    "SELECT repeat(repeat('x', 50000), 50000)",
    "SELECT name.lpad(9, 'x'), name.repeat(1500000000) FROM turns",
    "SELECT printf('%1500000000s', 'x')",
    'SELECT range(1500000000)',
    'SELECT NULL::INT[100000][100]',
    'SELECT $1',
    '',
    `SELECT '${'x'.repeat(100_000)}'`,
  ]
  for (const sql of refused) {
    const { status, body } = await run(sql)
    expect([sql, status, body]).toEqual([
      sql,
      400,
      { error: expect.stringMatching(/\w/), hint: expect.stringMatching(/\w/) },
    ])
  }
  expect(await server.sql('SELECT count(*) AS n FROM spans')).toEqual([{ n: 4 }])
})

test('no built-in macro that is allowed reads the catalogue, a setting, or builds a value of any size', async () => {
  const instance = await DuckDBInstance.create()
  const connection = await instance.connect()
  const macros = await connection.runAndReadAll(`
    SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'macro'
    AND regexp_matches(macro_definition, 'duckdb_|pragma_|current_setting|sleep|repeat"?\\(|query')`)
  instance.closeSync()
  const names = macros.getRows().flat()
  expect(names).toContain('pg_get_viewdef')
  for (const name of names) expect(() => checkFunction({ function_name: name }), name).toThrow('not allowed')
})

test.each([
  ['SELECT latency FROM turns', 'no column `latency` in `turns`; did you mean `duration_ms`?'],
  ['SELECT t.cost FROM turns t', 'no column `cost` in `turns`; did you mean `cost_usd`?'],
  ['SELECT sessionId FROM turns', 'no column `sessionId` in `turns`; did you mean `session_id`?'],
  ['SELECT 1 FROM tool_calls WHERE tool_name = 1', 'no column `tool_name` in `tool_calls`; did you mean `tool`?'],
  ['SELECT zzz FROM turns', 'no column `zzz` in `turns`'],
  ['SELECT session_id FROM tool_calls', 'no column `session_id` in `tool_calls`; it is in `turns`'],
  ['FROM toolcalls', 'no view `toolcalls`; did you mean `tool_calls`?'],
  ['FROM traces', 'no view `traces`; did you mean `turns`?'],
  ['SELEC 1', 'syntax error at or near "SELEC"'],
])('%s is told: %s', async (sql, error) => {
  expect((await run(sql)).body.error).toBe(error)
})

test.each([
  ['SELECT lowr(name) FROM turns', 'lower'],
  ['SELECT name, count(*) FROM turns', 'GROUP BY'],
  ["SELECT result ->> 'a' FROM tool_calls", 'json_valid'],
])('%s gets a hint about %s', async (sql, hint) => {
  expect((await run(sql)).body.hint).toContain(hint)
})

test('a body that is no query gets an example', async () => {
  expect(await server.request('POST', '/api/sql', { query: 'x' })).toMatchObject({
    status: 400,
    body: { hint: expect.stringContaining('"sql"') },
  })
})

describe('caps', () => {
  test('on rows', async () => {
    const count = async (rows) => {
      const { body } = await run(`FROM range(${rows})`)
      return [body.rows.length, body.truncated]
    }
    expect([await count(10_000), await count(10_001), await count(10 ** 12)]).toEqual([
      [10_000, false],
      [10_000, true],
      [10_000, true],
    ])
  })

  test('on bytes', async () => {
    const { body } = await run("SELECT repeat('x', 100000) FROM range(500)")
    expect([body.rows.length, body.truncated]).toEqual([99, true])
    expect((await run('SELECT list(i) FROM range(2000000) AS r(i)')).body.error).toContain('first row alone')
  })

  test('on time and concurrency, while ingest goes on', async () => {
    const telemetry = await openDuckDB(IN_MEMORY, { ...SQL_LIMITS, timeMs: 3000, waiting: 1 })
    const order = []
    const endless = () =>
      telemetry.sql
        .run('SELECT sum(hash(i)) FROM range(10000000000000) AS r(i)')
        .catch((error) => order.push(error.reason))
    const queries = [endless(), endless()]
    await new Promise((resolve) => setTimeout(resolve, 100))
    queries.push(endless(), endless())
    await telemetry.append(readRequest(request(agentTurn([say('a')]))).spans.map((span) => ({ span, imported: false })))
    order.push('stored')
    await Promise.all(queries)
    expect(order.slice(0, 4)).toEqual(['busy', 'stored', 'timeout', 'timeout'])
    expect((await telemetry.sql.run('SELECT 1')).rows).toEqual([[1]])
    await telemetry.close()
  })
})
