import { afterAll, beforeAll, expect, test } from 'vitest'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say, span, T0, times } from '../support/traces.ts'

const HOUR = 3_600_000
const iso = (ms) => new Date(T0 + ms).toISOString()
const DAY_ONE = { from: iso(0), to: iso(24 * HOUR) }
// A model call has 100 input and 20 output tokens, at $1 and $5 a million, and takes 100 ms. A tool takes 50 ms.
const CALL_USD = 0.0002
const model = (name) => ({ attributes: { 'gen_ai.request.model': name } })
const loop = (tool) => [...times(4, () => call(tool, {}, '[]')), say('Nothing.')]

let server
let nextTrace = 1
const turn = (steps, start, options = {}) => agentTurn(steps, { trace: nextTrace++, start, ...options })
const send = (project, turns) => server.send(request(turns.flat(), { 'service.name': project }))
const overview = (project, keys = {}) => server.get(`/api/overview?${new URLSearchParams({ project, ...keys })}`)

beforeAll(async () => {
  server = await startTestServer()
  await send('shop', [
    turn([say('Hello.', { modelMs: 500 })], -1, { session: 'before' }),
    turn([say('Hello.')], 0, { session: 'a' }),
    turn([call('stock', {}, '3', { ms: 200 }), say('Three.')], HOUR - 1, { session: 'a' }),
    turn(loop('search'), HOUR, { session: 'b' }),
    turn([fail('stock', {}, 'timeout', { ms: 800 }), say('Sorry, that failed.')], 5 * HOUR, { session: 'c' }),
    turn(loop('search'), 24 * HOUR, { session: 'c' }),
    span({ trace: nextTrace++, id: 1, name: 'GET /health', start: HOUR }),
  ])
  await send('other', [turn(loop('search'), HOUR, { session: 'a' })])
})
afterAll(() => server.close())

test('totals, buckets and the period before count each turn once, by when it began', async () => {
  const { totals, previous, buckets, per } = await overview('shop', DAY_ONE)
  // The turns take 100, 400, 700 and 1,000 ms, with 1, 2, 5 and 2 model calls.
  expect(totals).toEqual({
    from: T0,
    to: T0 + 24 * HOUR,
    turns: 4,
    sessions: 3,
    flaggedTurns: 1,
    p50Ms: 550,
    p95Ms: expect.closeTo(955),
    p99Ms: expect.closeTo(991),
    inputTokens: 1000,
    outputTokens: 200,
    costUsd: expect.closeTo(10 * CALL_USD, 9),
    unpricedTokens: 0,
    uncountedCalls: 0,
  })
  expect(previous).toMatchObject({ from: T0 - 24 * HOUR, to: T0, turns: 1, p95Ms: 500 })
  expect([per, buckets.length]).toEqual(['hour', 24])
  expect(buckets.slice(0, 3).map((one) => [one.turns, one.flaggedTurns, one.p50Ms, one.inputTokens])).toEqual([
    [2, 0, 250, 300],
    [1, 1, 700, 500],
    [0, 0, null, 0],
  ])
  const everywhere = await server.get(`/api/overview?${new URLSearchParams(DAY_ONE)}`)
  expect(everywhere.totals).toMatchObject({ turns: 5, sessions: 4, flaggedTurns: 2 })
})

test('calls belong to the time of their turn', async () => {
  const { tools, models } = await overview('shop', DAY_ONE)
  expect(tools.rows).toEqual([
    { name: 'search', calls: 4, failedCalls: 0, failureRate: 0, p50Ms: 50, p95Ms: 50, turns: 1, flaggedTurns: 1 },
    {
      name: 'stock',
      calls: 2,
      failedCalls: 1,
      failureRate: 0.5,
      p50Ms: 500,
      p95Ms: expect.closeTo(770),
      turns: 2,
      flaggedTurns: 0,
    },
  ])
  expect(models.rows).toMatchObject([
    { name: 'claude-haiku-4-5', calls: 10, inputTokens: 1000, turns: 4, flaggedTurns: 1 },
  ])
  expect((await overview('shop', { from: iso(0), to: iso(HOUR) })).tools.rows).toMatchObject([{ name: 'stock' }])
})

test.each([
  [{}, ['a', 'b', 'c']],
  [{ flagged: 'true' }, ['b']],
  [{ to: iso(HOUR) }, ['a']],
  [{ tool: 'search' }, ['b']],
  [{ tool: 'stock', failed: 'true' }, ['c']],
  [{ tool: 'stock', flagged: 'true' }, []],
  [{ model: 'claude-haiku-4-5', failed: 'true' }, []],
])('the sessions list finds the sessions behind a figure: %j', async (keys, ids) => {
  const { sessions } = await server.get(
    `/api/sessions?${new URLSearchParams({ project: 'shop', ...DAY_ONE, ...keys })}`,
  )
  expect(sessions.map(({ sessionId }) => sessionId).sort()).toEqual(ids)
})

test('a muted issue and a finding marked wrong flag no turn', async () => {
  await send(
    'quiet',
    ['a', 'b', 'c'].map((tool) => turn(loop(tool), 0)),
  )
  const [muted, wrong] = await server.sql("SELECT issue_id, finding_id FROM findings WHERE project = 'quiet'")
  await server.request('PUT', `/api/issues/${muted.issue_id}/state`, { state: 'muted' })
  await server.request('PUT', `/api/findings/${wrong.finding_id}/mark`, { mark: 'wrong' })
  expect((await overview('quiet')).totals).toMatchObject({ turns: 3, flaggedTurns: 1 })
})

test('a cost says what it leaves out, and what is unknown is not 0', async () => {
  const noUsage = { 'gen_ai.usage.input_tokens': undefined, 'gen_ai.usage.output_tokens': undefined }
  await send('unpriced', [
    turn([call('stock', {}, '3'), say('Three.', model('home-made'))], 0),
    turn([say('Hello.', model('home-made'))], HOUR),
    turn([say('Hello.')], 2 * HOUR, { modelAttributes: noUsage }),
  ])
  const { totals, buckets, models } = await overview('unpriced', DAY_ONE)
  const spent = ({ inputTokens, costUsd, unpricedTokens, uncountedCalls }) => [
    inputTokens,
    costUsd,
    unpricedTokens,
    uncountedCalls,
  ]
  expect([totals, ...buckets.slice(0, 3), ...models.rows].map(spent)).toEqual([
    [300, CALL_USD, 240, 1],
    [200, CALL_USD, 120, 0],
    [100, null, 120, 0],
    [null, null, 0, 1],
    [100, CALL_USD, 0, 1],
    [200, null, 240, 0],
  ])
})

const YEAR = 365 * 24 * HOUR
test.each([
  ['an old import', [-5 * YEAR, -5 * YEAR + 3 * HOUR], 2, '5 minutes'],
  ['an old import between turns with wrong clocks', [-T0, -5 * YEAR, -5 * YEAR + 3 * HOUR, 200 * YEAR], 2, '5 minutes'],
  ['years of turns', [-5 * YEAR, -2 * YEAR, -2 * YEAR + 6 * 24 * HOUR], 2, '6 hours'],
  ['only a turn at time 0', [-T0], 1, 'minute'],
  ['only a turn in the far future', [200 * YEAR], 1, 'minute'],
  ['nothing', [], 0, 'minute'],
])('the default range suits %s', async (project, starts, turns, per) => {
  await send(
    project,
    starts.map((start) => turn([say('Hello.')], start)),
  )
  expect(await overview(project)).toMatchObject({ per, totals: { turns } })
})

test('buckets follow the time zone, and either end of the range can be left open', async () => {
  const { buckets } = await overview('shop', { ...DAY_ONE, timeZone: 'Asia/Kolkata' })
  expect(buckets.slice(0, 2)).toMatchObject([
    { startTime: T0 - HOUR / 2, from: T0, turns: 1 },
    { startTime: T0 + HOUR / 2, turns: 2 },
  ])
  expect((await overview('shop', { to: iso(HOUR) })).totals.turns).toBe(3)
  expect((await overview('shop', { from: iso(HOUR) })).totals.turns).toBe(3)
  expect((await overview('shop', { from: '0001-01-01', to: '9999-12-31' })).totals.turns).toBe(6)
})

test.each([
  ['from=yesterday', 'from'],
  ['from=2026-12-02&to=2026-12-01', 'to: must be after from'],
  ['timeZone=Mars/Olympus', 'timeZone: it is not a time zone'],
])('%s is refused', async (query, error) => {
  const { status, body } = await server.request('GET', `/api/overview?${query}`)
  expect([status, body.error]).toEqual([400, expect.stringContaining(error)])
})

test('last is a stretch that ends now, and gives way to from and to', async () => {
  const { from, to } = await overview('nobody', { last: '3h' })
  expect((to - from) / HOUR).toBeCloseTo(3)
  expect(await overview('shop', { ...DAY_ONE, last: '3h' })).toMatchObject({ from: T0, to: T0 + 24 * HOUR })
})
