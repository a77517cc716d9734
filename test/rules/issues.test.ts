import { afterEach, beforeEach, expect, test } from 'vitest'
import { chanceOfExcess } from '../../rules/issues/statistics.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say, span, T0, times } from '../support/traces.ts'

const MINUTE = 60_000
const search = (query) => call('search', { query }, '[]')
const healthy = [search('a'), say('Nothing.')]
const looping = (query = 'a') => [...times(4, () => search(query)), say('Nothing.')]

let server
let nextTrace = 1
beforeEach(async () => {
  server = await startTestServer()
})
afterEach(() => server.close())

const turn = (steps, minute, options = {}) =>
  agentTurn(steps, { trace: nextTrace++, start: minute * MINUTE, ...options })
const send = (turns, resource = {}) => server.send(request(turns.flat(), resource))
const issues = async (query = 'state=all') => (await server.get(`/api/issues?${query}`)).issues
const detail = async (rule = 'tool-loop') =>
  server.get(`/api/issues/${(await issues()).find((issue) => issue.rule === rule).issueId}`)
const setState = async (state, minute?) => {
  const since = minute === undefined ? undefined : new Date(T0 + minute * MINUTE).toISOString()
  return (await server.request('PUT', `/api/issues/${(await issues())[0].issueId}/state`, { state, since })).body.state
}

test('findings with one cause are one issue, with exact counts, and issues rank by impact', async () => {
  await send([
    turn(looping('a'), 0, { session: 's1', userId: 'u1' }),
    turn([...looping('b'), ...looping('c')], 70, { session: 's1', userId: 'u1' }),
    turn(looping('d'), 130, { session: 's2', userId: 'u1' }),
    turn(healthy, 131),
    ...times(5, (i) => turn([search('a'), search('a'), say('Nothing.')], 132 + i)),
  ])
  expect(
    await server.sql(
      'SELECT rule, title, state, turns, sessions, users, findings, wasted_tokens, first_seen FROM issues ORDER BY impact DESC',
    ),
  ).toEqual([
    {
      rule: 'tool-loop',
      title: 'search is called over and over with no progress',
      state: 'open',
      turns: 3,
      sessions: 2,
      users: 1,
      findings: 4,
      wasted_tokens: 4 * 360,
      first_seen: '2026-12-01T00:00:00.000Z',
    },
    expect.objectContaining({ rule: 'repeated-call', turns: 5, users: null }),
  ])
  const { trend, examples, advice } = await detail()
  const busy = trend.buckets.filter(({ turns }) => turns > 0)
  expect(busy.map(({ startTime, affected, turns }) => [(startTime - T0) / MINUTE, affected, turns])).toEqual([
    [0, 1, 1],
    [70, 1, 1],
    [130, 1, 5],
    [135, 0, 2],
  ])
  expect([examples.length, advice]).toEqual([4, expect.stringContaining('result')])
})

test('the trends of the list share an axis, and name a direction only when the rate has changed', async () => {
  const stuck = (tool) => [...times(4, () => call(tool, {}, '[]')), say('Nothing.')]
  // Forty turns, an hour apart. In each four, one has the steady issue, and two the falling or the rising one.
  const stepsAt = (hour) => {
    if (hour === 39) return stuck('new')
    if (hour % 4 === 0) return stuck('steady')
    return hour % 4 === 3 ? healthy : stuck(hour < 20 ? 'falling' : 'rising')
  }
  await send([turn(stuck('quiet'), -30 * 24 * 60), ...times(40, (hour) => turn(stepsAt(hour), hour * 60))])
  const { issues: listed, timeline } = await server.get('/api/issues')
  expect(timeline).toEqual({ from: T0, to: T0 + 40 * 60 * MINUTE, per: 'hour' })
  const trends = Object.fromEntries(listed.map(({ tool, trend }) => [tool, [trend.direction, trend.affected.join('')]]))
  expect(trends).toEqual({
    steady: ['unclear', '1000'.repeat(10)],
    falling: ['falling', '0110'.repeat(5) + '0'.repeat(20)],
    rising: ['rising', '0'.repeat(20) + '0110'.repeat(5)],
    new: ['new', `${'0'.repeat(39)}1`],
    quiet: ['quiet', '0'.repeat(40)],
  })
})

test('turns from a wrong clock do not stretch the chart of an issue', async () => {
  await send([-T0 / MINUTE, 0, 60, 100 * 365 * 24 * 60].map((minute) => turn(looping(), minute)))
  const { issue, trend } = await detail()
  expect([issue.turns, trend.from, trend.per]).toEqual([4, T0, '2 minutes'])
})

test('totals count once what two issues both wasted', async () => {
  await send([
    turn([...times(4, () => call('search', {}, '[]', { ms: 19_900 })), say('Nothing.')], 0),
    turn(healthy, 5),
  ])
  const list = await server.get('/api/issues')
  expect(list.issues.map((issue) => issue.wastedMs)).toEqual([60_000, 20_100])
  expect(list.totals).toMatchObject({
    affectedTurns: 1,
    allTurns: 2,
    wastedMs: 60_000,
    wastedTokens: 360,
  })
})

test('an issue regresses only by a turn that began after the fix', async () => {
  await send(times(20, (i) => turn(i % 4 ? healthy : looping(), i)))
  expect(await setState('resolved', 30)).toBe('resolved')
  await send([turn(looping(), 29), ...times(5, (i) => turn(healthy, 31 + i))])
  expect(await detail()).toMatchObject({
    issue: { state: 'resolved' },
    recovery: { cleanTurns: 5, neededTurns: 16, convincing: false },
  })
  await send([...times(11, (i) => turn(healthy, 40 + i)), turn(healthy, 60, { agent: 'another' })])
  expect((await detail()).recovery).toMatchObject({ cleanTurns: 16, convincing: true })

  await send([turn(looping(), 70)])
  expect((await issues('')).map((issue) => issue.state)).toEqual(['regressed'])
  expect([await setState('resolved'), await setState('open')]).toEqual(['resolved', 'open'])
})

test('an issue that struck once takes many clean turns to believe gone', async () => {
  await send([
    ...times(100, (i) => [turn(healthy, i)]),
    turn(looping(), 100),
    ...times(15, (i) => [turn(healthy, 110 + i)]),
  ])
  await setState('resolved', 105)
  expect((await detail()).recovery).toMatchObject({
    convincing: false,
    text: expect.stringContaining('1 of 101 turns'),
  })
})

test('a tool that is called many times in each turn has a baseline too', async () => {
  const busy = (minute, ms) =>
    turn([...times(15, (i) => call('lookup', { i }, `r${i}`)), call('lookup', {}, 'x', { ms }), say('Here.')], minute)
  await send([...times(25, (i) => [busy(i, 50)]), busy(30, 4000)])
  expect(await server.sql('SELECT rule, turns FROM issues')).toEqual([{ rule: 'slow-step', turns: 1 }])
})

test('a muted issue stays muted, and flags no session', async () => {
  await send([turn(looping(), 0)])
  await setState('muted')
  await send([turn(looping(), 1e6)])
  expect([await issues(''), (await issues())[0].state, (await server.get('/api/sessions')).flagged]).toEqual([
    [],
    'muted',
    0,
  ])
})

test('says what sets the turns apart, and nothing that is chance', async () => {
  const region = (i) => ({ attributes: { 'app.region': ['eu', 'us', 'asia'][i % 3], 'app.shard': i % 7 } })
  for (const [index, version] of ['1.7', '1.8', '1.9'].entries()) {
    await send(
      times(40, (i) => turn(index > 0 && i % 4 === 0 ? looping() : healthy, index * 100 + i, region(i))),
      { 'service.version': version },
    )
  }
  expect((await detail()).differences).toMatchObject([
    {
      name: 'service.version',
      value: '1.8',
      since: true,
      text: 'All are since service.version 1.8, against 60% of the other turns that call search',
    },
  ])
})

test("one session's many turns, or a handful of turns, prove nothing", async () => {
  await send(times(15, (i) => turn(looping(), i, { session: 'one', attributes: { 'app.plan': 'pro' } })))
  await send(times(40, (i) => turn(healthy, i, { attributes: { 'app.plan': i % 5 ? 'free' : 'pro' } })))
  expect((await detail()).differences).toEqual([])
})

test("Fisher's test gives the textbook values", () => {
  expect(chanceOfExcess({ hits: 4, total: 4 }, { hits: 0, total: 4 })).toBeCloseTo(1 / 70, 12)
  expect(chanceOfExcess({ hits: 3, total: 4 }, { hits: 1, total: 4 })).toBeCloseTo(17 / 70, 12)
})

test("marks give a rule its precision, and stay as the finding's turn grows and is scanned again", async () => {
  const growing = turn(looping(), 0, { root: false })
  await send([growing.slice(0, 6), turn(looping(), 1), turn(looping(), 2)])
  const findings = await server.sql('SELECT finding_id FROM findings JOIN turns USING (turn_id) ORDER BY start_time')
  const mark = (index, verdict) =>
    server.request('PUT', `/api/findings/${findings[index].finding_id}/mark`, { mark: verdict })
  const loopRule = async () => (await server.get('/api/rules')).rules.find((rule) => rule.id === 'tool-loop')
  expect((await loopRule()).precision).toBeNull()
  await Promise.all([mark(0, 'right'), mark(1, 'right'), mark(1, 'right'), mark(2, 'wrong')])
  await mark(1, 'wrong')
  await mark(2, null)
  await send([growing])
  await server.request('PUT', '/api/rules/slow-turn/tunings', { tunings: [{ options: { limitSeconds: 99 } }] })
  await server.settle()
  expect(await loopRule()).toMatchObject({ findings: 3, marks: { right: 1, wrong: 1 }, precision: 0.5 })
  expect((await server.request('PUT', '/api/findings/nope/mark', { mark: 'right' })).status).toBe(404)
})

test('a baseline is learnt from earlier healthy turns only, in one batch or in many', async () => {
  const taking = (ms, minute) => turn([call('lookup', {}, 'ok', { ms }), say('Here.')], minute)
  const turns = [
    taking(9000, 0),
    ...times(25, (i) => [taking(500, i + 1)]),
    ...times(30, (i) => [taking(9000, 100 + i)]),
  ]
  await send(turns.slice(0, 40))
  for (const one of turns.slice(40, 44)) await send([one])
  await send(turns.slice(44))
  expect(await server.sql('SELECT rule, turns FROM issues ORDER BY rule')).toEqual([
    { rule: 'slow-step', turns: 30 },
    { rule: 'slow-turn', turns: 30 },
  ])
})

test('coverage says what could not be checked, and what to switch on', async () => {
  const hidden = times(9, (i) => turn([fail('refund', {}, 'no'), say('Done.')], i, { content: false }))
  await send([...hidden, turn(healthy, 10), [span({ trace: 999, id: 1 })]])
  const gaps = await server.get('/api/coverage')
  expect(gaps.find((gap) => gap.gap === 'arguments')).toMatchObject({
    problem: '90% of tool calls carry no arguments',
    remedy: expect.stringContaining('gen_ai.tool.call.arguments'),
    rules: ['tool-loop', 'error-retry', 'repeated-call', 'invalid-arguments'],
  })
  expect(gaps.map((gap) => gap.gap)).toEqual([
    'dialect',
    'arguments',
    'tool-definitions',
    'questions',
    'answers',
    'finish-reasons',
    'cache-tokens',
    'history',
  ])
})

test('a change of settings scans history again, with progress, and is checked first', async () => {
  await send(times(300, (i) => turn(looping(), i)))
  const tune = (tunings) => server.request('PUT', '/api/rules/tool-loop/tunings', { tunings })
  expect((await tune([{ options: { minRepeat: 9 } }])).status).toBe(400)
  expect((await tune([{ tool: 'search', options: { minRepeats: 9 } }])).body.rescan).toMatchObject({ total: 300 })
  await server.settle()
  expect([(await issues()).map((issue) => [issue.rule, issue.turns]), (await server.get('/api/rules')).rescan]).toEqual(
    [[['repeated-call', 300]], null],
  )
})

test('issues come in pages, and by the starts of their ids', async () => {
  await send(
    ['a', 'b', 'c'].map((tool, minute) =>
      turn([...[1, 2, 3, 4].map(() => call(tool, {}, '[]')), say('None.')], minute),
    ),
  )
  const all = await issues()
  expect(all).toHaveLength(3)
  expect(await server.get('/api/issues?limit=1&offset=1')).toMatchObject({ issues: [all[1]], total: 3 })
  expect(await server.get('/api/issues?limit=0')).toMatchObject({ issues: [], total: 3, counts: { open: 3 } })
  expect(await issues(`limit=1&ids=${all[2].issueId.slice(0, 8).toUpperCase()}`)).toEqual([all[2]])
})
