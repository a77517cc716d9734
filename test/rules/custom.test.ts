import { afterEach, beforeEach, expect, test } from 'vitest'
import { parseRuleFile } from '../../rules/custom/definition.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { dialect, either } from '../support/store.ts'
import { agentTurn, call, request, say, spanIdOf, times, traceIdOf } from '../support/traces.ts'

const field = (key) => either(`(arguments ->> '${key}')`, `JSONExtractString(arguments, '${key}')`)
const LARGE_REFUND = `
  SELECT turn_id, [span_id] AS span_ids, 'Refund of ' || ${field('amount')} AS message, ${field('currency')} AS group_by
  FROM tool_calls WHERE tool = 'refund' AND ${field('amount')}::INTEGER > 100; -- in whole units`

let folder
let server
const refund = (trace, amount, currency = 'EUR') =>
  agentTurn([call('refund', { amount, currency }, 'ok'), say('Done.')], { trace })
const save = async (id, rule) => {
  const response = await server.request('PUT', `/api/rules/${id}`, rule)
  await server.settle()
  return response
}
const ruleNamed = async (id) => (await server.get('/api/rules')).rules.find((rule) => rule.id === id)
const flagged = async (rule) =>
  (await server.sql(`SELECT turn_id FROM findings WHERE rule = '${rule}' ORDER BY 1`)).map((row) => row.turn_id)

beforeEach(async () => {
  folder = scratchFolder()
  server = await startTestServer({ data: folder.path })
  await server.send(request([...refund(1, 50), ...refund(2, 500), ...refund(3, 900, 'USD')]))
})
afterEach(async () => {
  await server.close()
  folder.remove()
})

test('a backtest says what a rule would flag, and saves nothing', async () => {
  const { body } = await server.request('POST', '/api/rules/test', { sql: LARGE_REFUND })
  expect(body).toMatchObject({ turnsChecked: 3, turnsMatched: 2, failure: null })
  expect(body.examples).toContainEqual({
    turnId: traceIdOf(2),
    spanIds: [spanIdOf(3)],
    message: 'Refund of 500',
    groupBy: ['EUR'],
  })
  expect(await server.sql('SELECT * FROM findings')).toEqual([])
})

test('a saved rule runs on history and on new turns, outlives a restart, and takes its findings when it goes', async () => {
  await save('large-refund', { sql: LARGE_REFUND, title: 'A large refund', severity: 'high' })
  await server.close()
  server = await startTestServer({ data: folder.path })
  await server.send(request(refund(4, 700)))
  expect(await server.sql('SELECT title, turns, severity FROM issues ORDER BY title')).toEqual([
    { title: 'A large refund (EUR)', turns: 2, severity: 'high' },
    { title: 'A large refund (USD)', turns: 1, severity: 'high' },
  ])
  await server.request('DELETE', '/api/rules/large-refund')
  await server.settle()
  expect(await server.sql('SELECT * FROM issues')).toEqual([])
})

test('it sees only the changed turns, in every view, and their whole sessions', async () => {
  const counts = ['spans', 'turns', 'model_calls', 'tool_calls', 'messages'].map(
    (view) => `(SELECT count(DISTINCT turn_id) FROM ${view})`,
  )
  await save('counting', {
    sql: `SELECT turn_id, NULL AS span_ids, concat(${counts}, (SELECT sum(turns) FROM sessions)) AS message, NULL AS group_by FROM turns`,
  })
  for (const trace of [8, 9])
    await server.send(request(agentTurn([call('a', {}, 'x'), say('Hi.')], { trace, session: 's' })))
  expect(await server.sql(`SELECT message, span_ids FROM findings WHERE turn_id = '${traceIdOf(9)}'`)).toEqual([
    { message: '111112', span_ids: [spanIdOf(1)] },
  ])
})

test('it can be switched off, also for one tool, and saved switched off', async () => {
  await save('large-refund', { sql: LARGE_REFUND, enabled: false })
  expect(await flagged('large-refund')).toEqual([])
  const tune = async (tunings) => {
    await server.request('PUT', '/api/rules/large-refund/tunings', { tunings })
    await server.settle()
    return (await flagged('large-refund')).length
  }
  const on = { project: 'shop', options: { enabled: true } }
  expect([await tune([on]), await tune([on, { tool: 'refund', options: { enabled: false } }])]).toEqual([2, 0])
})

test.each([
  ['SELECT turn_id FROM turns', 'the rule returns no `span_ids` or `message` or `group_by`'],
  ['SELECT latency FROM turns', 'did you mean `duration_ms`?'],
  ['SELECT findings FROM sessions', 'findings'],
  ['DELETE FROM turns WHERE true', 'only a SELECT'],
  ['SELECT turn_id, span_ids, message, rule AS group_by FROM findings', 'a rule cannot read `findings`'],
])('%s is not saved', async (sql, error) => {
  expect(await save('bad', { sql })).toMatchObject({ status: 400, body: { error: expect.stringContaining(error) } })
  expect(await ruleNamed('bad')).toBeUndefined()
})

test('a rule says which dialect it is written in, and does not run on a store that speaks another', async () => {
  const sql = "SELECT turn_id, [span_id] AS span_ids, 'Any' AS message, tool AS group_by FROM tool_calls"
  const other = either('clickhouse', 'duckdb')
  await save('own', { sql })
  expect((await ruleNamed('own')).custom.dialect).toBe(dialect())
  expect(await save('foreign', { sql, dialect: other })).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('this store speaks') },
  })

  const files = { any: 'Any', same: dialect(), other, unsaid: '' }
  const ruleFiles = Object.entries(files).map(([id, said]) =>
    parseRuleFile(id, `${id}.sql`, `${said && `-- dialect: ${said}`}\n${sql}`),
  )
  server.configure({}, ruleFiles)
  await server.settle()
  const counts = await Promise.all(Object.keys(files).map(async (id) => (await flagged(id)).length))
  expect(counts).toEqual([3, 3, 0, either(3, 0)])
  expect(await ruleNamed('other')).toMatchObject({
    enabled: false,
    failure: { hint: expect.stringContaining(`"-- dialect: ${dialect()}"`) },
  })
})

test('a built-in rule cannot be replaced or deleted', async () => {
  expect([
    (await save('tool-loop', { sql: LARGE_REFUND })).status,
    (await server.request('DELETE', '/api/rules/tool-loop')).status,
  ]).toEqual([409, 409])
})

test('a rule that fails on one turn shows its error, and still checks the others', async () => {
  await save('large-refund', { sql: LARGE_REFUND })
  await server.send(request([...refund(4, 'lots'), ...refund(5, 300), ...refund(6, 1)]))
  expect(await flagged('large-refund')).toEqual([2, 3, 5].map(traceIdOf))
  expect((await ruleNamed('large-refund')).failure).toMatchObject({
    turns: 1,
    error: expect.stringContaining('lots'),
    hint: expect.stringContaining(either('TRY_CAST', 'OrNull')),
  })
  await save('large-refund', {
    sql: LARGE_REFUND.replace(
      `${field('amount')}::INTEGER`,
      either(`TRY_CAST(${field('amount')} AS INTEGER)`, `toInt32OrNull(${field('amount')})`),
    ),
  })
  expect((await ruleNamed('large-refund')).failure).toBeNull()
})

test('a rule that runs too long is paused, and the others go on', async () => {
  await save('endless', {
    sql: `SELECT turn_id, NULL AS span_ids, '' AS group_by, ${either('sum(hash(i)) AS message FROM turns, LATERAL range(span_count * 1000000000000) AS r(i) GROUP BY ALL', '(SELECT sum(sipHash64(number)) FROM numbers(assumeNotNull((SELECT count() FROM turns)) * 1e12)) AS message FROM turns')}`,
  })
  await server.send(
    request(
      agentTurn(
        times(3, () => call('search', {}, '[]')),
        { trace: 7 },
      ),
    ),
  )
  expect([await flagged('tool-loop'), (await ruleNamed('endless')).failure.hint]).toEqual([
    [traceIdOf(7)],
    expect.stringContaining('paused'),
  ])
})

test('a rule file is read the same however it was saved, and a wrong header switches only that rule off', () => {
  const read = (text) => parseRuleFile('Large Refund', 'file.sql', text)
  const fields = { id: 'large-refund', title: 'Too much: a refund', severity: 'high', enabled: true }
  expect(
    read(
      '\ufeff-- Title: Too much: a refund\r\n\r\n--severity : HIGH \r\n-- Any other comment\r\nSELECT 1 -- title: not this',
    ),
  ).toMatchObject(fields)
  expect(read('-- severity: awful\nSELECT 1')).toMatchObject({
    enabled: false,
    problem: expect.stringContaining('severity'),
  })
})
