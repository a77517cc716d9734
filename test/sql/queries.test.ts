import { afterAll, beforeAll, expect, test } from 'vitest'
import { asRule } from '../../web/sql/as-rule.ts'
import { namesAt } from '../../web/sql/editor/completion.ts'
import { examplesFor } from '../../web/sql/examples.ts'
import { chartData } from '../../web/sql/result/chart-data.ts'
import { planChart } from '../../web/sql/result/chart-plan.ts'
import { linksOf } from '../../web/sql/result/links.ts'
import { kindsOf } from '../../web/sql/result/values.ts'
import { startTestServer } from '../support/server.ts'
import { dialect, either } from '../support/store.ts'
import { agentTurn, call, fail, request, say, times } from '../support/traces.ts'

// The SQL screen's logic, on a real server's answers. It needs no browser.

const PROJECT = "o'brien's 店"
let server
beforeAll(async () => {
  server = await startTestServer()
  const steps = [...times(6, () => call('search', {}, [])), fail('refund', {}, 'not allowed'), say('Sorry, no.')]
  await server.send(request(agentTurn(steps), { 'service.name': PROJECT }))
})
afterAll(() => server.close())

async function run(sql) {
  const { status, body } = await server.request('POST', '/api/sql', { sql })
  expect(status, `${sql}\n${body.error}`).toBe(200)
  return body
}

async function chartOf(sql, choice = {}) {
  const result = await run(sql)
  const kinds = kindsOf(result)
  const plan = planChart(result, kinds, choice)
  const data = typeof plan === 'string' ? plan : chartData(result, plan, kinds[plan.x] === 'time')
  return typeof data === 'string' ? data : { ...data, kind: plan.kind, x: result.columns[plan.x] }
}

test('every example returns rows, and only those of the chosen project', async () => {
  for (const { sql, view } of [...examplesFor(undefined, dialect()), ...examplesFor(PROJECT, dialect())]) {
    expect((await run(sql)).rows.length, sql).toBeGreaterThan(0)
    if (view) expect(await chartOf(sql), sql).toMatchObject({ x: 'day' })
  }
  for (const project of ["x' OR 'a' = 'a", "x\\' OR true --"])
    for (const { sql } of examplesFor(project, dialect())) expect((await run(sql)).rows, sql).toEqual([])
})

test.each([
  ['SELECT * FROM |', ['turns', 'issues'], ['project']],
  ['WITH slow AS (FROM turns) SELECT 1 FROM spans, |', ['slow', 'turns'], ['project']],
  ['SELECT | FROM Tool_Calls', ['tool', 'arguments'], ['cost_usd']],
  ['SELECT project, turns, | FROM sessions -- FROM spans', ['findings'], ['input', 'attributes']],
  ["FROM turns t JOIN messages USING (turn_id) WHERE name = 'from spans' AND |", ['input', 'role', 't'], ['scope']],
  ['SELECT c.| FROM turns AS t JOIN main."tool_calls" AS C ON true', ['tool'], ['input']],
  ['FROM turns t WHERE EXISTS (FROM messages m WHERE t.|)', ['input'], ['role']],
  ['SELECT findings.| FROM findings', ['rule'], ['state']],
  ['FROM turns WHERE name IS DISTINCT FROM |', ['agent'], ['spans']],
])('%s is completed', async (marked, offered, withheld) => {
  const { views } = await server.get('/api/sql/schema')
  const labels = namesAt(marked.replace('|', ''), marked.indexOf('|'), views).names.map(({ label }) => label)
  expect([...offered, ...withheld].filter((name) => labels.includes(name))).toEqual(offered)
})

test.each([
  [
    "SELECT turn_id, span_id, tool, error FROM tool_calls WHERE failed AND error <> ';'; -- end",
    'tool: refund, error: not allowed',
  ],
  [`SELECT turn_id AS ${either('TURN_ID', 'turn_id')} FROM turns -- all`, 'The turn matches the query'],
  [
    'SELECT turn_id, turn_id, count(*), 1 AS "it\'s ""x""" FROM turns GROUP BY ALL',
    `${either('count_star', 'count')}(): 1, it's "x": 1`,
  ],
  ["WITH issues AS (SELECT * FROM turns) SELECT turn_id, 'mine' AS message FROM issues", 'mine'],
  ["SELECT turn_id, [] AS span_ids, 'whole' AS message, 1 AS group_by FROM turns;", 'whole'],
  ['SELECT turn_id, turns, findings FROM (SELECT *, 1 AS turns, 2 AS findings FROM turns)', 'turns: 1, findings: 2'],
])('%s becomes a rule that works', async (query, message) => {
  const { sql } = asRule(query, (await run(query)).columns, dialect())
  const { body } = await server.request('POST', '/api/rules/test', { sql })
  expect(body).toMatchObject({ turnsMatched: 1, examples: [{ message }] })
})

test('a query that cannot be a rule is told why', () => {
  expect(asRule('SELECT tool FROM tool_calls', ['tool']).error).toContain('turn_id')
  expect(asRule('SELECT turn_id FROM turns JOIN findings USING (turn_id)', ['turn_id']).error).toContain('findings')
})

// Charts are made of the answer alone, so one store is enough.
test.runIf(dialect() === 'duckdb').each([
  [
    'SELECT tool, count(*) AS n, 1e6 AS p95_ms FROM tool_calls GROUP BY 1',
    {},
    { x: 'tool', kind: 'bars', series: ['n'] },
  ],
  ['SELECT turn_id, start_time, duration_ms FROM tool_calls', {}, { x: 'start_time', kind: 'lines' }],
  [
    'SELECT project, tool, count(*) AS n, 5 AS n FROM tool_calls GROUP BY ALL',
    {},
    { x: 'tool', series: ['n', 'n (column 4)'] },
  ],
  [
    'SELECT i, i * i AS square FROM range(150) r(i)',
    { x: 99, y: [Number.NaN], split: 0 },
    { x: 'i', notes: ['Shows the first 100 of 150 values of i.'] },
  ],
  [
    "SELECT DATE '2026-01-01' + (i % 2)::INT AS day, 'c' || i // 2, i FROM range(20) r(i)",
    {},
    { kind: 'stacked', notes: ['Shows the largest 8 of 10 series.', 'Times are UTC.'] },
  ],
  ['SELECT project, tool, duration_ms FROM tool_calls', { x: 0, split: 1 }, expect.stringContaining('Several rows')],
  ['SELECT tool FROM tool_calls', {}, expect.stringContaining('No column holds numbers')],
  ['SELECT count(*) FROM turns', {}, expect.stringContaining('Add a time or a category')],
])('the chart of %s', async (sql, choice, expected) => {
  expect({ chart: await chartOf(sql, choice) }).toMatchObject({ chart: expected })
})

test('an id is no link when its row does not say where it leads', () => {
  expect(linksOf(['span_id'], ['a'], 0)).toEqual([])
  expect(linksOf(['finding_id', 'turn_id'], ['f', null], 0)).toEqual([])
  expect(linksOf(['span_id', 'turn_id', 'turn_id'], ['a', '1', '2'], 0)).toEqual([])
  expect(linksOf(['span_id', 'turn_id', 'turn_id'], ['a', '1', '1'], 0)).toHaveLength(1)
})
