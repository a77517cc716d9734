import { expect, test } from 'vitest'
import { SHOP } from '../../support/assistant.ts'
import { ended, investigate, investigating, refundTurn } from '../../support/investigator.ts'
import { finish } from '../../support/script.ts'
import { startTestServer } from '../../support/server.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../../support/traces.ts'
import { setUpInvestigator, until } from './support.ts'

const setUp = setUpInvestigator()

const healthy = (...traces) =>
  setUp.server.send(request(traces.flatMap((trace) => refundTurn(trace, { issued: true }))))
const withUsage = (usage) => async (seen) => ({ ...(await investigating()(seen)), usage })
const never = new Promise(() => undefined)

test('it is off until it is switched on, and the config file fixes what it sets', async () => {
  await setUp.server.send(SHOP)
  await setUp.skip(24 * 60)
  await setUp.restart({ investigator: { dailyUsd: 1 } })
  expect(await setUp.status()).toMatchObject({
    settings: { enabled: false, dailyUsd: 1 },
    locked: ['dailyUsd'],
    nextRunAt: null,
  })
  expect([setUp.model.requests, await setUp.runs()]).toEqual([[], []])
  expect((await setUp.server.request('PUT', '/api/investigator', { dailyUsd: 50 })).status).toBe(409)

  await setUp.set({ enabled: true })
  const [{ runId }] = await until(setUp.runs)
  expect(await ended(setUp.server, runId)).toMatchObject({
    trigger: 'schedule',
    state: 'done',
    counts: { turnsRead: 1, jobsFailed: 0 },
  })
  expect(await setUp.server.sql("FROM issues WHERE project = 'shop' AND verdict IS NULL")).toEqual([])
})

test('with no model, the button says how to set one', async () => {
  const server = await startTestServer({ config: { investigator: { enabled: true } } })
  await server.send(SHOP)
  const { status, body } = await server.request('POST', '/api/investigator/runs', {})
  await server.close()
  expect([status, body.error, body.hint]).toEqual([
    409,
    'no model is set',
    expect.stringContaining('ANTHROPIC_API_KEY'),
  ])
})

test('only traffic calls for a scheduled run, though unread turns are left', async () => {
  await healthy(1, 2, 3)
  await setUp.set({ enabled: true, turnsPerRun: 1 })
  await setUp.passHours(24)
  await setUp.passHours(24)
  expect(await setUp.runs()).toMatchObject([{ counts: { turnsRead: 1 } }])
  await healthy(4)
  await setUp.passHours(24)
  expect(await setUp.runs()).toHaveLength(2)
})

test('tokens hold a model with no price, over a restart too, and the run goes on the next day', async () => {
  await healthy(1, 2, 3, 4, 5, 6, 7, 8)
  setUp.model.play(withUsage({ input: 4000, output: 1000 }))
  await setUp.set({ enabled: true, dailyTokens: 24_000 })
  const { paused, today, priced } = await until(async () => ((await setUp.status()).paused ? setUp.status() : false))
  expect({ paused, today, priced }).toMatchObject({
    paused: { why: 'budget', until: Date.UTC(2026, 11, 2) },
    today: { usd: null },
    priced: false,
  })
  expect(today.tokens).toBe(setUp.model.requests.length * 5000)
  expect(today.tokens).toBeGreaterThan(0)
  expect(today.tokens).toBeLessThanOrEqual(24_000)

  await setUp.restart()
  const [{ runId }] = await setUp.runs()
  await setUp.server.request('POST', `/api/investigator/runs/${runId}/resume`)
  expect(await ended(setUp.server, runId)).toMatchObject({
    state: 'waiting',
    note: expect.stringContaining('24,000 tokens'),
  })
  expect(setUp.model.requests.length * 5000).toBe(today.tokens)

  await setUp.skip(24 * 60)
  expect(await ended(setUp.server, runId)).toMatchObject({
    state: 'done',
    counts: { turnsRead: 8 },
    spent: { tokens: 20_000, usd: null },
  })
  await setUp.restart()
  await setUp.server.settle()
  expect(await setUp.server.sql('FROM findings')).toEqual([])
})

test('dollars hold a priced model, and raising the budget lets it go on', async () => {
  await healthy(1)
  const model = (await setUp.status()).model.replace('compatible:', '')
  setUp.server.configure({ prices: { [model]: { input: 10, output: 50 } } })
  setUp.model.play(withUsage({ input: 2000, output: 100 }))
  await setUp.set({ enabled: true, dailyUsd: 0.05 })
  await until(async () => (await setUp.status()).paused)
  expect(setUp.model.requests).toEqual([])

  await setUp.set({ dailyUsd: 1 })
  const { spent } = await ended(setUp.server, (await setUp.runs())[0].runId)
  expect(spent.usd).toBeCloseTo(2 * (2000 * 10e-6 + 100 * 50e-6))
  expect((await setUp.status()).today.usd).toBeCloseTo(spent.usd)
})

test('it waits twice as long each time that the provider fails, and loses no turn', async () => {
  await healthy(1, 2)
  setUp.model.play(() => ({ status: 401 }))
  await setUp.set({ enabled: true })
  for (const [index, minutes] of [1, 2, 4].entries()) {
    const pause = await until(async () => (await setUp.status()).paused)
    expect(pause.why).toBe('provider')
    expect(Math.ceil((pause.until - Date.now()) / 60_000)).toBe(minutes)
    if (index === 1) await setUp.restart()
    await setUp.set({})
    expect(setUp.model.requests).toHaveLength(index + 1)
    if (index === 2) setUp.model.play(investigating())
    await setUp.skip(minutes)
  }
  const { runId } = (await setUp.runs()).at(-1)
  expect(await ended(setUp.server, runId)).toMatchObject({ state: 'done', counts: { turnsRead: 2, jobsFailed: 0 } })
  expect((await setUp.status()).paused).toBeNull()
})

test('a job that a restart cut off goes on from what it had read', async () => {
  await setUp.server.send(request(refundTurn(1)))
  setUp.model.play(
    investigating({
      read: ({ results }) => (results.length > 0 ? { text: 'Thinking it over.', until: never } : undefined),
    }),
  )
  await setUp.set({ enabled: true })
  await until(() => setUp.asked('read').length === 2)
  setUp.model.play(investigating())
  await setUp.restart()

  const run = await ended(setUp.server, (await setUp.runs()).at(-1).runId)
  expect(run.jobs[0]).toMatchObject({ state: 'done', traceIds: { length: 2 }, findings: [{ turnId: traceIdOf(1) }] })
  expect(setUp.asked('read')).toMatchObject([{ results: { length: 1 } }])
})

test('switching it off stops the call in hand, and a cancelled run gives its turns back', async () => {
  await healthy(1, 2)
  setUp.model.play(() => ({ text: 'Thinking it over.', until: never }))
  await setUp.set({ enabled: true })
  await until(() => setUp.model.requests)
  expect((await setUp.status()).today.tokens, 'booked before the call').toBeGreaterThan(8000)
  await setUp.set({ enabled: false })
  const [{ runId }] = await setUp.runs()
  expect((await ended(setUp.server, runId)).state).toBe('waiting')

  await setUp.server.request('POST', `/api/investigator/runs/${runId}/resume`)
  await until(() => setUp.model.requests.length === 2)
  const { body } = await setUp.server.request('POST', `/api/investigator/runs/${runId}/cancel`)
  expect(body).toMatchObject({ state: 'cancelled', jobs: [{ state: 'skipped' }], counts: { turnsRead: 0 } })
  expect(body.spent.tokens).toBeGreaterThan(0)
  setUp.model.play(investigating())
  expect((await investigate(setUp.server, { project: 'shop' })).counts.turnsRead).toBe(2)
})

const loops = (count) =>
  setUp.server.send(
    request(
      times(count, (n) => agentTurn([...times(7, () => call(`tool_${n}`, {}, [])), say('None.')], { trace: n + 1 })),
    ),
  )
const reportCount = async () => (await setUp.server.sql("FROM reports WHERE project = 'shop'")).length

test('it works through all the issues that it finds when it is switched on', async () => {
  await loops(8)
  await setUp.set({ enabled: true })
  await until(async () => (await reportCount()) === 8)
})

test('a model that cannot do the work is soon left alone, and an idle server does not try it again', async () => {
  await loops(4)
  setUp.model.play(() => finish('It loops.'))
  await setUp.set({ enabled: true })
  expect((await until(async () => (await setUp.status()).paused)).message).toContain('3 jobs in a row')
  expect(setUp.model.requests).toHaveLength(3 * 4)
  // A failed job's own trace opens an issue too, which may come before the shop's.
  const failedOn = new Set(setUp.asked('explain').map(({ issueId }) => issueId))
  const untried = (await setUp.server.sql("SELECT issue_id FROM issues WHERE project = 'shop' ORDER BY ALL")).filter(
    ({ issue_id }) => !failedOn.has(issue_id),
  )

  setUp.model.play(investigating())
  await setUp.skip(61)
  await until(reportCount)
  await setUp.passHours(48)
  await setUp.restart()
  await setUp.passHours(48)
  expect(await setUp.server.sql("SELECT issue_id FROM reports WHERE project = 'shop' ORDER BY ALL")).toEqual(untried)
})

test('a stream that breaks is paid for', async () => {
  await healthy(1)
  setUp.model.play(() => ({ text: 'Thinking it over.', breaks: true }))
  const run = await investigate(setUp.server, { project: 'shop' })
  expect([run.state, setUp.model.requests.length]).toEqual(['waiting', 4])
  expect((await setUp.status()).today.tokens).toBeGreaterThan(4 * 8000)
})

test('asking for one issue does just that, and the run that waits then skips it and what was muted', async () => {
  await loops(3)
  await setUp.set({ dailyUsd: 0 })
  const presses = await Promise.all([1, 2].map(() => investigate(setUp.server, { project: 'shop' })))
  expect(await setUp.runs()).toMatchObject([{ state: 'waiting' }])
  expect(setUp.model.requests).toEqual([])
  const [{ runId, jobs }] = presses

  await setUp.set({ dailyUsd: 1 })
  await setUp.skip(1)
  expect((await investigate(setUp.server, { issueId: jobs[1].issueId })).jobs).toHaveLength(1)
  expect(await reportCount()).toBe(1)
  await setUp.server.request('PUT', `/api/issues/${jobs[2].issueId}/state`, { state: 'muted' })
  await setUp.server.request('POST', `/api/investigator/runs/${runId}/resume`)
  expect((await ended(setUp.server, runId)).jobs.slice(0, 3).map(({ state }) => state)).toEqual([
    'done',
    'skipped',
    'skipped',
  ])
})
