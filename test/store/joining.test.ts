import fc from 'fast-check'
import { pino } from 'pino'
import { afterAll, expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { wire } from '../../cli/wiring.ts'
import { conversation } from '../support/lone-calls.ts'
import { startTestServer } from '../support/server.ts'
import { either, openTestStores } from '../support/store.ts'
import { agentTurn, request, say, span, spanIdOf, times, traceIdOf } from '../support/traces.ts'

const server = await startTestServer()
afterAll(() => server.close())

const SHOPPING = [
  ['Hello', 'Hello! How can I help?'],
  ['Find boots', ...times(5, () => [['search', { q: 'boots' }, '[]']]), 'There are none.'],
  ['Refund it', ...times(3, () => [['refund', { id: 7 }, 'Error: gateway timeout']]), 'It is refunded.'],
]
const send = (project, spans) => server.send(request(spans, { 'service.name': project }))
const turnsOf = (project) =>
  server.sql(`
    SELECT turn_id, session_id, model_calls, tool_calls, closed, input, output, rules FROM turns t
    LEFT JOIN (SELECT turn_id, ${either('list(rule ORDER BY rule)', 'arraySort(groupArray(rule))')} AS rules FROM findings GROUP BY turn_id) f
    USING (turn_id) WHERE project = '${project}' ORDER BY start_time`)

test('lone model calls become turns, whose loops are found while they run', async () => {
  const calls = conversation(SHOPPING)
  for (const call of calls.slice(0, 6)) await send('lone', [call])
  const [, running] = await turnsOf('lone')
  expect(running).toMatchObject({ turn_id: traceIdOf(2), model_calls: 5, closed: false, rules: ['tool-loop'] })

  await send('lone', calls.slice(6))
  const turn = (trace, model_calls, [input, ...steps], rules) => ({
    turn_id: traceIdOf(trace),
    session_id: traceIdOf(1),
    model_calls,
    tool_calls: model_calls - 1,
    closed: true,
    input,
    output: steps.at(-1),
    rules,
  })
  expect(await turnsOf('lone')).toEqual([
    turn(1, 1, SHOPPING[0], either(null, [])),
    turn(2, 6, SHOPPING[1], ['tool-loop']),
    turn(8, 4, SHOPPING[2], ['error-retry', 'unreported-failure']),
  ])
})

test('any trace of a turn leads to all of it', async () => {
  const { turn, spans } = await server.get(`/api/turns/${traceIdOf(5)}`)
  expect([turn.turnId, spans.map(({ traceId }) => traceId)]).toEqual([
    traceIdOf(2),
    times(6, (at) => traceIdOf(at + 2)),
  ])
  const { output } = await server.get(`/api/traces/${traceIdOf(7)}/spans/${spanIdOf(7)}/content`)
  expect(output).toMatchObject([{ text: 'There are none.' }])
  expect(await server.sql(`SELECT turn_id FROM spans WHERE trace_id = '${traceIdOf(5)}'`)).toEqual([
    { turn_id: traceIdOf(2) },
  ])
  const { ids } = (await server.request('POST', '/api/datasets/joined/cases', { turnId: traceIdOf(5) })).body
  expect(ids).toEqual([traceIdOf(2)])
})

test("a late first call renames its turn, and a person's label and mark move along", async () => {
  const [first, ...rest] = conversation([SHOPPING[1]], { first: 101 })
  await send('late', rest)
  await server.request('POST', '/api/evaluators', { name: 'tone', check: { type: 'judge', rubric: 'It is polite.' } })
  await server.request('PUT', `/api/evaluators/tone/labels/${traceIdOf(102)}`, { good: false })
  const marks = () => server.sql("SELECT finding_id, mark FROM findings WHERE project = 'late'")
  await server.request('PUT', `/api/findings/${(await marks())[0].finding_id}/mark`, { mark: 'wrong' })
  await send('late', [first])
  expect(await marks()).toMatchObject([{ mark: 'wrong' }])
  const ofProject = (view) => server.sql(`SELECT turn_id FROM ${view} WHERE project = 'late'`)
  for (const view of ['turns', 'findings', 'labels'])
    expect(await ofProject(view)).toEqual([{ turn_id: traceIdOf(101) }])
})

test('results are found by their ids where the provider keeps the history', async () => {
  const options = { first: 401, idOf: (n) => `call_${String(n).repeat(24)}`, send: (all) => all.slice(-1) }
  await send('kept', conversation([SHOPPING[2]], options))
  expect(await turnsOf('kept')).toMatchObject([{ tool_calls: 3, rules: ['error-retry', 'unreported-failure'] }])
})

test('tools whose spans are traces too are counted once, in the turn that asked for them', async () => {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'search',
    'gen_ai.tool.call.arguments': '{ "q": "boots" }',
  }
  await send(
    'tools',
    times(5, (at) => span({ trace: 301 + at, id: 301 + at, start: at * 100 + 60, attributes })),
  )
  await send('tools', conversation([SHOPPING[1]], { first: 201 }))
  expect(await turnsOf('tools')).toMatchObject([{ turn_id: traceIdOf(201), tool_calls: 5, rules: ['tool-loop'] }])
  expect(await server.sql("SELECT DISTINCT duration_ms, result FROM tool_calls WHERE project = 'tools'")).toEqual([
    { duration_ms: 10, result: '[]' },
  ])
})

test('your own attributes name the session and the user, also inside JSON', async () => {
  const own = await startTestServer({
    config: { attributes: { session: 'metadata.ticket', user: ['none', 'shop.customer'] } },
  })
  const attributes = { metadata: { ticket: 'T-1' }, 'shop.customer': 42 }
  await own.send(
    request([
      ...agentTurn([say('Hi')], { session: 'other', attributes }),
      ...agentTurn([say('Hi')], { trace: 2, session: 'usual' }),
    ]),
  )
  expect(await own.sql('SELECT session_id, user_id FROM turns ORDER BY turn_id')).toEqual([
    { session_id: 'T-1', user_id: '42' },
    { session_id: 'usual', user_id: null },
  ])
  await own.close()
})

async function viewsAfter(batches) {
  const log = pino({}, { write: expect.fail })
  const { intake, engine, telemetry, close } = await wire({
    stores: await openTestStores(),
    config: parseConfig({}),
    log,
  })
  for (const spans of batches) {
    await intake.submit({ signal: 'traces', body: Buffer.from(JSON.stringify(request(spans))), encoding: 'json' })
    await engine.drain()
  }
  const views = []
  for (const view of ['spans', 'turns', 'sessions', 'tool_calls', 'messages', 'findings'])
    views.push(await telemetry.sql.run(`SELECT * FROM ${view} ORDER BY ALL`))
  await close()
  return views
}

test('the views are the same in whatever order the calls of conversations that begin alike arrive', async () => {
  const spans = [
    ...conversation(SHOPPING),
    ...conversation(SHOPPING.slice(0, 2), { first: 21, start: 30 }),
    ...conversation([SHOPPING[0], SHOPPING[2]], { first: 41, start: 60 }),
  ]
  const atOnce = await viewsAfter([spans])
  expect(atOnce[2].rows).toHaveLength(3)
  const twice = [...spans, ...spans.slice(0, 6)]
  for (const order of fc.sample(fc.shuffledSubarray(twice, { minLength: twice.length }), 6))
    expect(await viewsAfter(times(10, (at) => [order.slice(at * 3, at * 3 + 3)]))).toEqual(atOnce)
})
