import { afterAll, beforeAll, expect, test } from 'vitest'
import { PREVIEW } from '../../store/reads.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, span, spanIdOf, times, traceIdOf } from '../support/traces.ts'

const ODD_ID = 'a/b ?#% 会话'
let server
beforeAll(async () => {
  server = await startTestServer()
  const loop = (count) => [...times(count, () => call('search', {}, '[]')), say('Nothing.')]
  const unpriced = { 'gen_ai.request.model': 'house-model' }
  await server.send(
    request([
      ...agentTurn(loop(20), { trace: 1, session: 'worst' }),
      ...agentTurn(loop(4), { trace: 2, start: 9000, session: ODD_ID, question: 'First?' }),
      ...agentTurn([say('Yes.')], { trace: 3, start: 19_000, session: ODD_ID, modelAttributes: unpriced }),
      ...agentTurn([call('read', {}, 'x'.repeat(5000)), say('Long.')], { trace: 4, start: 30_000 }),
      span({ trace: 5, id: 1, name: 'GET /health', start: 40_000, attributes: { 'http.route': '/health' } }),
    ]),
  )
  await server.send(
    request(agentTurn([say('Hi.')], { trace: 6, start: -5000, session: ODD_ID }), { 'service.name': 'other' }),
  )
})
afterAll(() => server.close())

const ids = async (query) => (await server.get(`/api/sessions?${query}`)).sessions.map((session) => session.sessionId)

test('sessions come worst first, then newest, and other traces only on request', async () => {
  expect(await ids('project=shop')).toEqual(['worst', ODD_ID, traceIdOf(4)])
  expect(await ids('project=shop&withOtherTraces=true')).toEqual(['worst', ODD_ID, traceIdOf(5), traceIdOf(4)])
  expect(await server.get('/api/sessions')).toMatchObject({ total: 4, flagged: 2 })
})

test("a session is a project's own, and its cost is unknown if a turn's is", async () => {
  const path = `/api/sessions/${encodeURIComponent(ODD_ID)}`
  expect(await server.get(path)).toMatchObject({
    session: {
      project: 'shop',
      turns: 2,
      input: 'First?',
      costUsd: null,
      flags: [{ rule: 'tool-loop', severity: 'medium', findings: 1 }],
    },
    turns: [
      { findings: 1, costUsd: expect.any(Number) },
      { findings: 0, costUsd: null },
    ],
  })
  expect((await server.get(`${path}?project=other`)).turns).toHaveLength(1)
})

test('the id that a turn was listed under before its root came still opens its session', async () => {
  const { session, turns } = await server.get(`/api/sessions/${traceIdOf(3)}`)
  expect([session.sessionId, turns.length]).toEqual([ODD_ID, 2])
})

test('a turn has previews, and its calls and spans the whole text', async () => {
  const turn = `/api/turns/${traceIdOf(4)}`
  const [{ result, callId, spanId }] = (await server.get(turn)).toolCalls
  expect(result).toBe(`${'x'.repeat(PREVIEW.call)}…`)
  expect((await server.get(`${turn}/tool-calls/${callId}`)).result).toHaveLength(5000)
  const span = `/api/traces/${traceIdOf(4)}/spans/${spanId}`
  expect((await server.get(span)).attributes['gen_ai.tool.call.result']).toHaveLength(5000)
  expect((await server.get(`${span}/content`)).output).toMatchObject([{ type: 'data', text: 'x'.repeat(5000) }])
})

test('digests tell apart results that begin alike', async () => {
  const steps = ['a', 'b', 'a'].map((end) => call('read', {}, 'x'.repeat(500) + end))
  await server.send(request(agentTurn(steps, { trace: 7 }), { 'service.name': 'digests' }))
  const [first, second, third] = (await server.get(`/api/turns/${traceIdOf(7)}`)).toolCalls
  expect([first.result === second.result, first.resultDigest === second.resultDigest]).toEqual([true, false])
  expect(first.resultDigest).toBe(third.resultDigest)
})

test("the critical path shares out a turn's whole time", async () => {
  const { criticalPath } = await server.get(`/api/turns/${traceIdOf(4)}`)
  expect(criticalPath.map(({ cause, name, durationMs }) => [cause, name, durationMs])).toEqual([
    ['model', 'claude-haiku-4-5', 100],
    ['tool', 'read', 50],
    ['model', 'claude-haiku-4-5', 100],
  ])
})

test("matches cover a model's errors, and spans only on request", async () => {
  await server.send(
    request(agentTurn([say('', { modelError: 'overloaded 529' }), say('Hi.')], { trace: 8 }), {
      'service.name': 'busy',
    }),
  )
  const find = async (query) => (await server.get(`/api/matches?turn=${traceIdOf(8)}&${query}`)).matches
  expect(await find('q=Overloaded')).toMatchObject([{ callId: spanIdOf(2), position: null }])
  expect([await find('q=invoke_agent'), await find('q=invoke_agent&inSpans=true')]).toMatchObject([
    [],
    [{ spanId: spanIdOf(1) }],
  ])
  expect(await ids('q=overloaded')).toEqual([traceIdOf(8)])
})

test('a finding does not call results the same when their ids differ', async () => {
  const steps = ['7', '8'].map((end) => call('status', {}, { state: 'ok', request_id: `1234567890123456789${end}` }))
  await server.send(request(agentTurn([...steps, say('Fine.')], { trace: 9 }), { 'service.name': 'ids' }))
  expect((await server.get(`/api/turns/${traceIdOf(9)}`)).findings).toMatchObject([
    { message: 'status() was called 2 times and got the same result but for ids and times' },
  ])
})

test('a trace of no known dialect can be read like any other', async () => {
  expect((await server.get(`/api/turns/${traceIdOf(5)}`)).spans).toMatchObject([{ name: 'GET /health', kind: 'other' }])
  expect((await server.get(`/api/traces/${traceIdOf(5)}/spans/${spanIdOf(1)}`)).attributes).toEqual({
    'http.route': '/health',
  })
})

test.each([
  ['/api/turns/nope', 404],
  ['/api/sessions/nope', 404],
  ['/api/nope', 404],
  ['/api/sessions?limit=0', 400],
])('%s answers %i with a hint', async (path, status) => {
  expect(await server.request('GET', path)).toEqual({
    status,
    body: { error: expect.any(String), hint: expect.any(String) },
  })
})
