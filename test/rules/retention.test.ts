import { randomBytes } from 'node:crypto'
import { pino } from 'pino'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openDataFolder, sizesOf } from '../../cli/data-folder.ts'
import { wire } from '../../cli/wiring.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createRetention } from '../../rules/retention.ts'
import { loopTurn } from '../support/datasets.ts'
import { bytesIn } from '../support/folder.ts'
import { scratchFolder } from '../support/server.ts'
import { agentTurn, request, say, T0, times, traceIdOf } from '../support/traces.ts'

const DAY = 86_400_000
const daysAgo = (days) => Date.now() - T0 - days * DAY

let folder
let app
beforeEach(async () => {
  folder = scratchFolder()
  app = await wire({
    stores: await openDataFolder(folder.path),
    config: parseConfig({}),
    log: pino({ level: 'silent' }),
  })
})
afterEach(async () => {
  await app.close()
  folder.remove()
})

async function store(spans) {
  await app.telemetry.append(readRequest(request(spans)).spans.map((span) => ({ span, imported: false })))
  await app.engine.drain()
}

const enforce = (settings) =>
  createRetention({
    ...app.telemetry,
    between: app.engine.between,
    settings: () => settings,
    sizes: () => sizesOf(folder.path),
  }).enforce()

async function column(sql) {
  const response = await app.app.request('/api/sql', { method: 'POST', body: JSON.stringify({ sql }) })
  return (await response.json()).rows.map(([value]) => value)
}
const turnsIn = async (view) =>
  (await column(`SELECT DISTINCT turn_id FROM ${view} ORDER BY 1`)).map((id) => Number.parseInt(id, 16))
const label = (trace) =>
  app.telemetry.labels.set({
    project: 'shop',
    turnId: traceIdOf(trace),
    name: 'polite',
    author: 'local',
    good: true,
    note: null,
  })

test('by age it takes whole turns, and spares what is open, marked or labelled, with what led up to a label', async () => {
  const old = (trace, options = {}) => loopTurn(trace, { start: daysAgo(40 - trace), ...options })
  await store([
    ...old(1),
    ...[2, 3, 4].flatMap((trace) => old(trace, { session: 'a' })),
    ...old(5),
    ...old(6, { root: false }),
    ...loopTurn(7, { start: daysAgo(29) }),
  ])
  await label(3)
  const [findingId] = await column(`SELECT finding_id FROM findings WHERE turn_id = '${traceIdOf(5)}'`)
  await app.telemetry.issues.mark(findingId, 'wrong')
  const [issueId] = await column('SELECT issue_id FROM issues')
  await app.telemetry.issues.setState({ issueId, project: 'shop' }, 'muted', Date.now())

  expect(await enforce(parseConfig({}).retention)).toMatchObject({ turns: 0 })
  expect(await enforce({ days: 30 })).toMatchObject({ turns: 2 })
  for (const view of ['turns', 'spans', 'model_calls', 'tool_calls', 'messages', 'findings'])
    expect(await turnsIn(view), view).toEqual([2, 3, 5, 6, 7])
  expect(await app.telemetry.labels.named('polite', 0)).toHaveLength(1)
  expect(await column(`SELECT state FROM issues WHERE issue_id = '${issueId}'`)).toEqual(['muted'])
})

test("an issue's state outlasts its turns, but not its project", async () => {
  const stateAfterLoop = async (trace) => {
    await store(loopTurn(trace, { start: daysAgo(40) }))
    const [state] = await column('SELECT state FROM issues')
    expect(await enforce({ days: 30 })).toMatchObject({ turns: 1 })
    return state
  }
  await store(loopTurn(1, { start: daysAgo(40) }))
  const [issueId] = await column('SELECT issue_id FROM issues')
  await app.telemetry.issues.setState({ issueId, project: 'shop' }, 'muted', Date.now(), 'It polls.')
  await enforce({ days: 30 })
  expect(await stateAfterLoop(2)).toBe('muted')

  await store(agentTurn([say('Hello.')], { trace: 3, start: daysAgo(1) }))
  const body = JSON.stringify({ kind: 'project', id: 'shop', compact: false })
  expect((await app.app.request('/api/deletions', { method: 'POST', body })).status).toBe(200)
  expect(await stateAfterLoop(4)).toBe('open')
})

const heavy = (trace) =>
  agentTurn([say('Hello.')], {
    trace,
    start: daysAgo(9) + trace * 1000,
    attributes: { noise: randomBytes(75_000).toString('base64') },
  })

test('by size it takes the oldest, and the folder on disk gets under the limit', async () => {
  const maxSize = 16_000_000
  await store(times(300, (index) => heavy(index + 1)))
  expect(bytesIn(folder.path)).toBeGreaterThan(maxSize)
  expect(await enforce({ maxSize })).toMatchObject({ compacted: true, isStuck: false })
  expect(bytesIn(folder.path)).toBeLessThan(maxSize)
  const left = await turnsIn('turns')
  expect(left.length).toBeGreaterThan(40)
  expect(left).toEqual(times(left.length, (index) => 301 - left.length + index))
  expect(await enforce({ maxSize })).toMatchObject({ turns: 0, compacted: false })
})

test('it deletes nothing for a limit that no deleting could meet', async () => {
  await store(loopTurn(1, { start: daysAgo(1) }))
  expect(await enforce({ maxSize: 1000 })).toEqual({ turns: 0, compacted: false, isStuck: true })
})

test('a size needs its unit', () => {
  expect(parseConfig({ retention: { maxSize: '1.5 GB' } }).retention).toEqual({ maxSize: 1.5e9 })
  for (const maxSize of [20, '20', '5MB'])
    expect(() => parseConfig({ retention: { maxSize } })).toThrow(/expected (a size|at least)/)
})

test('turns are deleted between the batches of a scan, which leaves no piece of any', async () => {
  const storing = (async () => {
    for (let trace = 1; trace <= 12; trace++) await store(loopTurn(trace, { start: daysAgo(trace % 2 ? 40 : 1) }))
  })()
  let isDone = false
  storing.finally(() => {
    isDone = true
  })
  while (!isDone) await enforce({ days: 30 })
  await enforce({ days: 30 })
  for (const view of ['turns', 'spans', 'tool_calls', 'findings'])
    expect(await turnsIn(view)).toEqual([2, 4, 6, 8, 10, 12])
})

test('deleting a user spares no label: neither those on their turns, nor those that they gave', async () => {
  await store([...loopTurn(1, { userId: 'local' }), ...loopTurn(2), ...loopTurn(3)])
  const [first, second] = [traceIdOf(1), traceIdOf(3)].map((turnId) => ({
    project: 'shop',
    turnId,
    name: 'polite',
    author: 'other',
    good: true,
    note: null,
  }))
  for (const one of [first, second]) await app.telemetry.labels.set(one)
  await label(2)
  await app.telemetry.scores.save({
    ...first,
    evaluator: 'polite',
    version: 1,
    verdict: 'pass',
    reason: '',
    model: null,
    judgeTraceId: null,
    sampled: false,
  })
  expect((await app.data.erase({ kind: 'user', id: 'local' })).held).toEqual(
    expect.arrayContaining([
      { what: 'labels', count: 2 },
      { what: 'scores', count: 1 },
    ]),
  )
  expect([await turnsIn('labels'), await turnsIn('scores'), await turnsIn('turns')]).toEqual([[3], [], [2, 3]])
})
