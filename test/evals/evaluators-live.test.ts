import { createHash } from 'node:crypto'
import { afterAll, expect, test, vi } from 'vitest'
import { startModelServer } from '../support/model-server.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { times, traceIdOf } from '../support/traces.ts'
import { judging, numberOf, RUBRIC, traffic } from './evaluators-support.ts'

vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.UTC(2026, 11, 20, 6) })
const model = await startModelServer('compatible', judging)
const folder = scratchFolder()
const open = () => startTestServer({ env: model.env, data: folder.path })
let server = await open()
afterAll(async () => {
  await server.close()
  await model.close()
  folder.remove()
})

const JUDGE = { type: 'judge', rubric: RUBRIC }
const until = (read) => expect.poll(read, { timeout: 20_000, interval: 150 })
const scored = async (name) =>
  (await server.sql(`SELECT turn_id FROM scores WHERE evaluator = '${name}' ORDER BY 1`)).map(({ turn_id }) =>
    numberOf(turn_id),
  )
const pause = async () => (await server.get('/api/evaluators/tone')).pause

async function switchOn(name, check, live) {
  await server.request('POST', '/api/evaluators', { name, check })
  await server.request('PUT', `/api/evaluators/${name}/live`, live)
}

let markers = 0
/** Moves the clock, and waits until every evaluator has had its turn since: they go by name, and the marker is last. */
async function after(seconds) {
  const live = { project: 'marker', share: 1 }
  await switchOn('zz', { type: 'rule' }, live)
  await server.send(traffic(1, { from: 9000 + ++markers, project: 'marker' }))
  vi.setSystemTime(Date.now() + seconds * 1000)
  await server.request('PUT', '/api/evaluators/zz/live', live)
  await until(() => scored('zz')).toHaveLength(markers)
}

test('it scores the share that a hash picks, of the traffic since it was switched on', async () => {
  await server.send(traffic(4))
  await server.request('POST', '/api/evaluators', { name: 'off', check: JUDGE })
  await switchOn('half', { type: 'rule' }, { project: 'shop', share: 0.5 })
  await switchOn('whole', { type: 'rule', scope: 'session' }, { project: 'shop', share: 1 })
  await server.send(traffic(10, { from: 5 }))
  await server.send(traffic(2, { from: 45, root: false }))
  await after(15)
  const chanceOf = (trace) => createHash('md5').update(traceIdOf(trace)).digest().readUInt32BE() / 2 ** 32
  expect(await scored('half')).toEqual(times(10, (index) => index + 5).filter((trace) => chanceOf(trace) < 0.5))
  expect(await scored('whole')).toEqual([])

  await after(31 * 60)
  expect((await scored('whole')).filter((trace) => trace < 45)).toEqual(times(5, (index) => 6 + 2 * index))
  expect(model.requests).toEqual([])
})

test('a judge backs off from a failing provider, goes on after a restart, and scores nothing twice', async () => {
  await switchOn('tone', JUDGE, { project: 'shop', share: 1 })
  model.play(() => ({ status: 401 }))
  await server.send(traffic(3, { from: 101 }))
  await after(15)
  await after(15)
  expect([model.requests.length, await scored('tone')]).toEqual([1, []])
  await after(45)
  expect(model.requests).toHaveLength(2)
  expect((await pause()).until - Date.now()).toBeGreaterThan(60_000)

  await server.close()
  model.play(judging)
  vi.setSystemTime(Date.now() + 121_000)
  server = await open()
  await until(() => scored('tone')).toEqual([101, 102, 103])
  await server.request('POST', '/api/evaluators/tone/versions', { check: { ...JUDGE, rubric: 'Another.' } })
  await server.send(traffic(3, { from: 101 }))
  await after(15)
  expect([model.requests.length, await pause()]).toEqual([3, null])
})

test("it pays from the investigator's budget, and checks by code go on without", async () => {
  const { today } = await server.get('/api/investigator')
  expect(today.tokens).toBeGreaterThan(0)
  await server.request('PUT', '/api/investigator', { dailyTokens: today.tokens })
  model.play(judging)
  await server.send(traffic(1, { from: 104 }))
  await after(15)
  expect([model.requests.length, (await pause()).message]).toEqual([0, expect.stringContaining('daily budget')])
  const tried = await server.request('POST', '/api/checks/try', { check: JUDGE })
  expect([tried.status, model.requests.length]).toEqual([409, 0])
  await server.request('PUT', '/api/investigator', { dailyTokens: 1e7 })
  await after(15)
  expect(await scored('tone')).toContain(104)
})

test("of our own agents only the assistant is judged, so a judge's trace is not", async () => {
  await switchOn('own', JUDGE, { project: 'tracehound', share: 1 })
  model.play(judging)
  await server.send(traffic(1, { from: 201, project: 'tracehound', agent: 'assistant' }))
  await server.send(traffic(1, { from: 203, project: 'tracehound', agent: 'investigator' }))
  await after(15)
  await until(() =>
    server.sql("FROM scores JOIN turns t ON t.turn_id = judge_trace_id WHERE evaluator = 'own'"),
  ).toHaveLength(1)
  await after(15)
  expect([await scored('own'), model.requests.length]).toEqual([[201], 1])
})
