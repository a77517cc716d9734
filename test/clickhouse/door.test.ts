import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { parseAddress } from '../../store/clickhouse/address.ts'
import { openClickHouse } from '../../store/clickhouse/open.ts'
import { SQL_LIMITS } from '../../store/sql.ts'
import { startTestServer } from '../support/server.ts'
import { storeFor } from '../support/store.ts'
import { agentTurn, call, request, say, traceIdOf } from '../support/traces.ts'

const server = await startTestServer()
afterAll(() => server.close())
await server.send(request(agentTurn([call('find', { q: 1 }, 'plain text'), say('done')])))
await server.send(request(agentTurn([say('a secret')], { trace: 2, start: 5000 }), { 'service.name': 'hidden' }))
const address = parseAddress(storeFor(server.data))
const [views, tables] = [address.database, `${address.database}_internal`]
const run = (sql) => server.request('POST', '/api/sql', { sql })

test.each([
  ['SELECT count(*) FROM turns;  -- how many', [[2]]],
  ['FROM tool_calls SELECT tool', [['find']]],
  ['WITH a AS (SELECT * FROM turns), b AS (SELECT * FROM a) SELECT (SELECT count() FROM b) FROM a LIMIT 1', [[2]]],
  ['WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n', [[6]]],
  ["SELECT count() FROM spans WHERE JSONExtractString(attributes, 'gen_ai.tool.name') = 'find'", [[1]]],
  ['SELECT number FROM numbers(4) ORDER BY number DESC LIMIT 2', [[3], [2]]],
  ["SELECT count() FROM turns WHERE name != 'DROP TABLE; url(''x'') system.one {a} \\' SETTINGS'", [[2]]],
  [
    'SELECT t.turn_id IS NULL, c.tool FROM turns t LEFT JOIN tool_calls c USING (turn_id) ORDER BY t.start_time',
    [
      [0, 'find'],
      [0, null],
    ],
  ],
  [
    "SELECT max(start_time), avg(span_count), count(), count(DISTINCT turn_id) FROM turns WHERE project = 'none'",
    [[null, null, 0, 0]],
  ],
  ["SELECT count() FROM turns WHERE start_time > '2026-12-01 00:00:01'", [[1]]],
  ["SELECT arrayMap(length, ['ab']), format('{}!', 'a')", [[[2], 'a!']]],
  ['DESCRIBE labels', expect.arrayContaining([['good', 'Bool']])],
])('runs %s', async (sql, rows) => {
  expect((await run(sql)).body).toMatchObject({ rows, truncated: false })
})

test('values come as JSON that loses nothing', async () => {
  const { body } = await run(`
    SELECT 9007199254740991, 9007199254740993, '12', 1.5, nan, NULL, [toInt64(2)], (toUInt64(3), '4'), map('k', toInt64(5)),
      start_time, start_time::DATE FROM turns ORDER BY start_time LIMIT 1`)
  expect(body.rows).toEqual([
    [
      9007199254740991,
      '9007199254740993',
      '12',
      1.5,
      'nan',
      null,
      [2],
      [3, '4'],
      { k: 5 },
      '2026-12-01T00:00:00.000Z',
      '2026-12-01',
    ],
  ])
})

test('refuses all that writes, or reads anything but the views', async () => {
  const [file, out] = [join(server.data, 'note.txt'), join(server.data, 'out.csv')]
  writeFileSync(file, 'private')
  const own = new URL(server.url).host
  const refused = [
    `DROP VIEW turns`,
    `INSERT INTO ${tables}.labels (name) SELECT 'x'`,
    'SELECT 1; DROP VIEW turns',
    'SELECT 1) UNION ALL (SELECT 2',
    `SELECT 1 INTO OUTFILE '${out}'`,
    'SELECT 1 FORMAT CSV',
    'SELECT 1 SETTINGS max_execution_time = 0',
    'SET readonly = 0',
    'SHOW DATABASES',
    'EXPLAIN SELECT * FROM turns',
    `DESCRIBE ${tables}.spans`,
    `SELECT * FROM ${tables}.spans`,
    `SELECT * FROM "${tables}" /* */ . \`spans\``,
    `SELECT * FROM ${views}.turns`,
    `SELECT 0 IN system.one`,
    'SELECT * FROM INFORMATION_SCHEMA.TABLES',
    'SELECT sum(1) OVER w FROM turns WINDOW w AS (ORDER BY (SELECT count() FROM system.settings))',
    `SELECT * FROM file('${file}', 'LineAsString')`,
    `SELECT file('${file}')`,
    `SELECT arrayMap(file, ['${file}'])`,
    `SELECT arrayMap(( "file" ), ['${file}'])`,
    `SELECT arrayMap(file AS other, ['${file}'])`,
    'SELECT user()',
    `SELECT * APPLY file FROM (SELECT '${file}')`,
    `SELECT * FROM url('http://${own}/api/health', 'LineAsString')`,
    `SELECT * FROM s3('http://${own}/bucket/key', NOSIGN, 'LineAsString')`,
    `SELECT * FROM remote('${own}', 'system', 'one')`,
    `SELECT 1 IN "url"('http://${own}/api/health', 'LineAsString')`,
    `SELECT * FROM merge('${tables}', 'spans')`,
    "SELECT * FROM chosen_turns(anchors = [1], turns = ['a'])",
    `SELECT hasColumnInTable('${tables}', 'spans', 'seq')`,
    "SELECT getSetting('max_threads')",
    'SELECT sleep(1)',
    'SELECT {a:String}',
    '',
    `SELECT '${'x'.repeat(100_000)}'`,
  ]
  for (const sql of refused) {
    const { status, body } = await run(sql)
    // By the check, and not by the server, whose second guard may be missing.
    const error = expect.stringMatching(/not allowed|not supported|no view|only a SELECT|Syntax error|statement/)
    expect([sql, status, body]).toEqual([sql, 400, { error, hint: expect.stringMatching(/\w/) }])
  }
  expect([existsSync(out), await server.sql('SELECT count() AS n FROM spans')]).toEqual([false, [{ n: 6 }]])
})

test.each([
  ['SELECT latency FROM turns', 'no column `latency` in `turns`; did you mean `duration_ms`?'],
  ['SELECT t.cost FROM turns t', 'no column `cost` in `turns`; did you mean `cost_usd`?'],
  ['SELECT session_id FROM tool_calls', 'no column `session_id` in `tool_calls`; it is in `turns`'],
  ['SELECT * FROM traces', 'no view `traces`; did you mean `turns`?'],
  ['SELECT json_valid(result) FROM tool_calls', 'Function with name `json_valid` does not exist'],
])('%s is told: %s', async (sql, error) => {
  expect((await run(sql)).body.error).toBe(error)
})

test('a time as results give it gets a hint', async () => {
  expect((await run("SELECT 1 FROM turns WHERE start_time > '2026-12-01T00:00:01.000Z'")).body.hint).toContain('no Z')
})

describe('caps', () => {
  test('on rows, bytes and memory', async () => {
    const sizeOf = async (sql) => {
      const { body } = await run(sql)
      return body.error ?? [body.rows.length, body.truncated]
    }
    expect(await sizeOf('SELECT * FROM numbers(10000)')).toEqual([10_000, false])
    expect(await sizeOf('SELECT * FROM numbers(1e12)')).toEqual([10_000, true])
    expect(await sizeOf("SELECT repeat('x', 100000) FROM numbers(500)")).toEqual([99, true])
    expect(await sizeOf('SELECT groupArray(number) FROM numbers(2000000)')).toContain('first row alone')
    expect(await sizeOf('SELECT length(groupArray(repeat(toString(number), 100000))) FROM numbers(1e6)')).toMatch(
      /memory limit/i,
    )
  })

  test('on time and concurrency', async () => {
    const telemetry = await openClickHouse(
      parseAddress(storeFor()),
      { owner: 'test' },
      { ...SQL_LIMITS, timeMs: 2000, waiting: 1 },
    )
    const endless = () =>
      telemetry.sql.run('SELECT sum(sipHash64(number)) FROM numbers(1e13)').catch((error) => error.reason)
    const running = [endless(), endless()]
    await new Promise((resolve) => setTimeout(resolve, 100))
    const [, refused] = [endless(), endless()]
    expect([await refused, ...(await Promise.all(running))]).toEqual(['busy', 'timeout', 'timeout'])
    await telemetry.close()
  })
})

test('a hidden project is in no answer and no error, and a rule sees only its turns', async () => {
  const telemetry = await openClickHouse(address, { owner: 'test', adopt: true })
  const { sql } = telemetry.without('hidden')
  for (const query of [
    'SELECT project FROM turns',
    "SELECT (SELECT max(project) FROM messages WHERE text LIKE '%secret%' OR project = 'shop')",
    'WITH turns AS (SELECT * FROM turns) SELECT project FROM turns',
    'SELECT project FROM turns WHERE false UNION ALL SELECT project FROM (SELECT * FROM sessions)',
    "SELECT project FROM turns WHERE toInt8(if(output LIKE 'a%', output, '1')) = 1",
  ])
    expect([query, (await sql.run(query)).rows]).toEqual([query, [['shop']]])

  const onTurns = async (door, query) => (await door.runOnTurns(query, [traceIdOf(2)], 'user')).rows
  for (const view of ['spans', 'turns', 'sessions', 'model_calls', 'messages']) {
    expect(await onTurns(telemetry.sql, `SELECT DISTINCT project FROM ${view}`)).toEqual([['hidden']])
    expect(await onTurns(sql, `SELECT project FROM ${view}`)).toEqual([])
  }
  for (const query of [
    'SELECT * FROM findings',
    'SELECT 1 FROM turns t, labels l',
    'SELECT 1 FROM (SELECT 1) one, reports',
    'SELECT 1 FROM turns LEFT JOIN scores USING (turn_id)',
  ])
    await expect(onTurns(telemetry.sql, query)).rejects.toThrow('a rule cannot read')
  expect(
    await sql.viewsIn('SELECT turns, findings FROM sessions WHERE project IN (SELECT project FROM issues)'),
  ).toEqual(['sessions', 'issues'])
  await telemetry.close()
})
