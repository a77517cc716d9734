import { afterAll, beforeAll, expect, test } from 'vitest'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say, span, T0, times, traceIdOf } from '../support/traces.ts'

const MINUTE = 60_000
const at = (minutes) => new Date(T0 + minutes * MINUTE).toISOString()
const loop = times(20, () => call('search', {}, '[]'))
const OWN_MODEL = { 'gen_ai.request.model': 'house-model' }

let server
beforeAll(async () => {
  server = await startTestServer()
  const turn = (trace, session, steps, options = {}) =>
    agentTurn(steps, { trace, session, start: trace * MINUTE, ...options })
  await server.send(
    request([
      ...turn(1, 'mixed', [...loop, say('Nothing.')], { userId: 'Zoë' }),
      ...turn(2, 'mixed', [call('refund', {}, 'done', { ms: 9000 }), say('Refunded.')]),
      ...turn(3, 'broken', [fail('refund', {}, 'declined'), call('lookup', {}, 'ok'), say('Sorry, it failed.')], {
        userId: 'bob',
      }),
      ...turn(4, 'unpriced', [say('Hi.', { modelMs: 5000 })], { userId: 'bob', modelAttributes: OWN_MODEL }),
      span({
        trace: 5,
        id: 1,
        start: 5 * MINUTE,
        end: 0,
        attributes: { 'gen_ai.operation.name': 'chat', 'gen_ai.conversation.id': 'bare' },
      }),
    ]),
  )
  await server.send(
    request(turn(6, 'mixed', [say('Hi.')], { start: Date.now() - T0 - 5 * MINUTE }), { 'service.name': 'other' }),
  )
})
afterAll(() => server.close())

const get = (path, query) => server.get(`/api/${path}?${new URLSearchParams({ project: 'shop', ...query })}`)
const ids = async (query) => (await get('sessions', query)).sessions.map((session) => session.sessionId)

test.each([
  [{ from: at(2), to: at(4) }, ['mixed', 'broken']],
  [{ to: at(1) }, []],
  [{ from: '2026-12-01T01:04:00+01:00' }, ['bare', 'unpriced']],
  [{ project: 'other', last: '1h' }, ['mixed']],
  [{ project: 'other', last: '1m' }, []],
  [{ flagged: true }, ['mixed']],
  [{ rule: ' Tool-Loop ' }, ['mixed']],
  [{ tool: 'refund' }, ['mixed', 'broken']],
  [{ tool: "refund' OR true --" }, []],
  [{ model: 'house-model' }, ['unpriced']],
  [{ failed: true }, ['broken']],
  [{ failed: true, tool: 'refund' }, ['broken']],
  [{ failed: true, tool: 'lookup' }, []],
  [{ failed: true, model: 'claude-haiku-4-5' }, []],
  [{ user: ' Zoë'.normalize('NFD') }, ['mixed']],
  [{ minDurationMs: 5000 }, ['mixed', 'unpriced']],
  [{ maxDurationMs: 1000 }, ['broken']],
  [{ minCostUsd: 0.0045 }, ['mixed']],
  [{ maxCostUsd: 1e30 }, ['mixed', 'broken']],
  // One turn looped, and another refunded. The user is the session's.
  [{ rule: 'tool-loop', tool: 'refund' }, []],
  [{ flagged: true, from: at(2) }, []],
  [{ user: 'Zoë', tool: 'refund' }, ['mixed']],
  [{ sort: 'newest' }, ['bare', 'unpriced', 'broken', 'mixed']],
  [{ sort: 'oldest' }, ['mixed', 'broken', 'unpriced', 'bare']],
  [{ sort: 'slowest' }, ['mixed', 'unpriced', 'broken', 'bare']],
  [{ sort: 'slowest', maxDurationMs: 6000 }, ['unpriced', 'mixed', 'broken']],
  [{ sort: 'costliest' }, ['mixed', 'broken', 'bare', 'unpriced']],
  [{ sort: 'longest' }, ['mixed', 'bare', 'unpriced', 'broken']],
])('%j lists %j', async (query, expected) => {
  expect(await ids(query)).toEqual(expected)
})

test('a row shows the whole session, and points to the turn that matched', async () => {
  expect((await get('sessions', { tool: 'refund' })).sessions).toMatchObject([
    {
      turns: 2,
      sharesId: true,
      firstTurnId: traceIdOf(1),
      matchingTurnId: traceIdOf(2),
      slowestTurnMs: 9200,
      flags: [{ rule: 'tool-loop', message: expect.stringContaining('search') }],
    },
    { sharesId: false },
  ])
  expect((await get('sessions', {})).sessions[0].matchingTurnId).toBeNull()
  expect((await get('sessions', { sort: 'slowest' })).sessions[0].matchingTurnId).toBe(traceIdOf(2))
})

test.each([{}, { failed: true }, { from: at(2) }, { user: 'bob', tool: 'lookup' }, { q: 'refunded' }])(
  'under %j, each value offered leaves as many sessions as it says',
  async (filter) => {
    let offered = 0
    for (const key of ['rule', 'issue', 'tool', 'model', 'user']) {
      for (const { value, sessions } of (await get('session-values', { ...filter, key })).values) {
        expect([key, value, sessions]).toEqual([key, value, (await get('sessions', { ...filter, [key]: value })).total])
        offered++
      }
    }
    expect(offered).toBeGreaterThan(1)
  },
)

test('values come most common first, and can be searched', async () => {
  const values = async (query) => (await get('session-values', query)).values.map(({ value }) => value)
  expect(await values({ key: 'user', user: 'Zoë' })).toEqual(['bob', 'Zoë'])
  expect(await values({ key: 'user', containing: ' OË'.normalize('NFD') })).toEqual(['Zoë'])
  expect(await values({ key: 'tool', containing: '%' })).toEqual([])
  const cut = (limit) => get('session-values', { key: 'user', limit })
  expect([await cut(1), await cut(2)]).toMatchObject([
    { values: [{ value: 'bob' }], truncated: true },
    { truncated: false },
  ])
})

test('a muted issue flags nothing, but its rule and its id still find it', async () => {
  const [{ value: issue }] = (await get('session-values', { key: 'issue' })).values
  const setState = async (state) =>
    expect((await server.request('PUT', `/api/issues/${issue}/state`, { state })).status).toBe(200)
  await setState('muted')
  expect([await ids({ flagged: true }), await ids({ rule: 'tool-loop' }), await ids({ issue })]).toEqual([
    [],
    ['mixed'],
    ['mixed'],
  ])
  await setState('open')
})

test.each([
  [{ from: 'yesterday' }, 'from: expected a time'],
  [{ from: at(2), to: at(1) }, 'to: must be after from'],
  [{ last: '3 fortnights' }, 'last: expected a stretch'],
  [{ minCostUsd: 'a lot' }, 'minCostUsd: expected a number'],
  [{ minDurationMs: 2, maxDurationMs: 1 }, 'maxDurationMs: is below'],
  [{ flagged: false }, 'flagged: can only be true'],
  [{ failed: false }, 'failed: can only be true'],
  [{ tol: 'x' }, 'unknown in the query: tol. The keys are from, to, last, project'],
  [{ sort: 'best' }, 'sort:'],
  [{ cursor: '%%%' }, 'cursor: is not'],
  [{ cursor: btoa('{"key":[]}') }, 'cursor: is not'],
])('%j is refused', async (query, error) => {
  const { status, body } = await server.request('GET', `/api/sessions?${new URLSearchParams(query)}`)
  expect([status, body.error]).toEqual([400, expect.stringContaining(error)])
})

test('a cursor is refused under another sort', async () => {
  const { next } = await get('sessions', { limit: 1 })
  expect((await get('sessions', { cursor: next, sort: 'oldest' })).error).toContain('another sort')
})

test('news counts what a list has gained', async () => {
  const send = (trace, session, steps) =>
    server.send(request(agentTurn(steps, { trace, session }), { 'service.name': 'live' }))
  await send(10, 'old', [say('A parcel.')])
  const watch = async (filter) => {
    const { snapshot } = await get('sessions', { project: 'live', ...filter })
    return () => get('session-news', { project: 'live', ...filter, since: snapshot })
  }
  const lists = await Promise.all([{}, { rule: 'tool-loop' }, { q: 'parcel' }, { q: 'lost' }].map(watch))
  const news = async () =>
    (await Promise.all(lists.map((read) => read()))).map(({ total, flagged }) => [total, flagged])
  expect(await news()).toEqual([
    [0, 0],
    [0, 0],
    [0, 0],
    [0, 0],
  ])
  await send(11, 'old', [...loop, say('The parcel is lost.')])
  expect(await news()).toEqual([
    [0, 1],
    [1, 1],
    [0, 0],
    [1, 1],
  ])
  await send(12, 'new', [say('Another parcel.')])
  expect(await news()).toEqual([
    [1, 1],
    [1, 1],
    [1, 0],
    [1, 1],
  ])
})

test('muting an issue hides no news, of a new turn or of one that goes on', async () => {
  const project = 'muting'
  const send = (spans) => server.send(request(spans, { 'service.name': project }))
  const looping = (tool, trace) =>
    agentTurn([...[1, 2, 3, 4].map(() => call(tool, {}, '[]')), say('None.')], { trace, session: `s${trace}` })
  const growing = looping('browse', 22)
  await send([...looping('noisy', 20), ...looping('noisy', 21), ...growing.slice(1, 3)])
  const filters = [{ project }, { project, flagged: true }]
  const pages = await Promise.all(filters.map((filter) => get('sessions', filter)))
  const news = () =>
    Promise.all(filters.map((filter, index) => get('session-news', { ...filter, since: pages[index].snapshot })))
  expect(pages[0]).toMatchObject({ total: 3, flagged: 2 })
  for (const { issueId } of (await get('issues', { project })).issues) {
    await server.request('PUT', `/api/issues/${issueId}/state`, { state: 'muted' })
  }
  await send(looping('browse', 23))
  expect(await news()).toEqual([
    { total: 1, flagged: 1 },
    { total: 1, flagged: 1 },
  ])
  await send(growing)
  expect(await news()).toEqual([
    { total: 1, flagged: 2 },
    { total: 2, flagged: 2 },
  ])
})
