import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { batchesWithin } from '../../rules/preview/load.ts'
import { createPreviewer } from '../../rules/preview/preview.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../support/traces.ts'

let server
beforeEach(async () => {
  server = await startTestServer()
})
afterEach(() => server.close())

const loop = (trace, tool, count) =>
  agentTurn([...times(count, () => call(tool, {}, [])), say('None.')], { trace, start: trace * 60_000 })
const preview = async (rule, tunings, rest = {}) =>
  (await server.request('POST', `/api/rules/${rule}/preview`, { tunings, ...rest })).body
const flagged = async (rule) =>
  (await server.sql(`SELECT DISTINCT turn_id FROM findings WHERE rule = '${rule}' ORDER BY 1`)).map(
    (row) => row.turn_id,
  )
const turnsOf = ({ examples }) => examples.map(({ turnId }) => turnId).sort()

/** Previews, then saves, and checks that the rescan came to what was shown. */
async function previewAndSave(rule, tunings) {
  const counts = async () =>
    Object.fromEntries(
      (await server.sql('SELECT rule, count(DISTINCT turn_id) AS n FROM findings GROUP BY 1')).map((row) => [
        row.rule,
        row.n,
      ]),
    )
  const [before, countsBefore] = [await flagged(rule), await counts()]
  const shown = await preview(rule, tunings)
  await server.settle()
  expect(await counts()).toEqual(countsBefore)

  await server.request('PUT', `/api/rules/${rule}/tunings`, { tunings })
  await server.settle()
  const after = await flagged(rule)
  expect(shown.flagged).toEqual({ now: before.length, after: after.length })
  expect(turnsOf(shown.added)).toEqual(after.filter((id) => !before.includes(id)))
  expect(turnsOf(shown.removed)).toEqual(before.filter((id) => !after.includes(id)))
  const foretold = { ...countsBefore, [rule]: after.length }
  for (const other of shown.otherRules) foretold[other.rule] = other.after
  expect(Object.fromEntries(Object.entries(foretold).filter(([, count]) => count > 0))).toEqual(await counts())
  return shown
}

test('a loop that one rule lets go is taken up by another, as after saving', async () => {
  await server.send(request([...loop(1, 'search', 4), ...loop(2, 'search', 9), ...loop(3, 'browse', 4)]))
  const shown = await previewAndSave('tool-loop', [{ tool: 'search', options: { minRepeats: 6 } }])
  expect(turnsOf(shown.removed)).toEqual([traceIdOf(1)])
  expect(shown).toMatchObject({ turnsChecked: 3, complete: true, otherRules: [{ rule: 'repeated-call', after: 1 }] })
})

test('baselines learn from the turns that the draft finds healthy, across batches', async () => {
  // While the 10 s turns count as slow there is no baseline. Once they are healthy, they make the last one slow.
  await server.request('PUT', '/api/rules/slow-turn/tunings', { tunings: [{ options: { limitSeconds: 5 } }] })
  const timed = (trace, modelMs) => agentTurn([say('Hello.', { modelMs })], { trace, start: trace * 60_000 })
  const others = times(128, (n) => agentTurn([say('Hi.')], { trace: 100 + n, start: (100 + n) * 60_000 }))
  await server.send(request([...times(30, (n) => timed(n + 1, 10_000)), ...timed(300, 45_000)]))
  await server.send(request(others, { 'service.name': 'other' }))
  const shown = await previewAndSave('slow-turn', [])
  expect(shown.flagged).toEqual({ now: 31, after: 1 })
})

test("it weighs people's marks, also those of findings that would come back", async () => {
  await server.send(request([...loop(1, 'search', 4), ...loop(2, 'search', 9)]))
  const findings = await server.sql("SELECT finding_id FROM findings WHERE rule = 'tool-loop' ORDER BY turn_id")
  for (const [index, mark] of ['wrong', 'right'].entries()) {
    await server.request('PUT', `/api/findings/${findings[index].finding_id}/mark`, { mark })
  }
  const stricter = await previewAndSave('tool-loop', [{ options: { minRepeats: 6, severity: 'low' } }])
  expect(stricter).toMatchObject({ marks: { right: { now: 1, after: 1 }, wrong: { now: 1, after: 0 } }, regraded: 1 })
  expect((await previewAndSave('tool-loop', [])).added.examples).toMatchObject([{ mark: 'wrong' }])
})

test('a SQL rule is previewed too', async () => {
  await server.send(request([...loop(1, 'search', 1), ...loop(2, 'browse', 1)]))
  const sql = 'SELECT turn_id, span_id AS span_ids, tool AS message, tool AS group_by FROM tool_calls'
  await server.request('PUT', '/api/rules/any-call', { sql })
  await server.settle()
  const shown = await previewAndSave('any-call', [{ project: 'sh*', options: { enabled: false } }])
  expect(shown.flagged).toEqual({ now: 2, after: 0 })
})

test('it keeps to the latest turns of the project, and refuses what could not be saved', async () => {
  expect(await preview('tool-loop', [])).toMatchObject({ turnsChecked: 0, complete: true, since: null })
  await server.send(request([...loop(1, 'search', 4), ...loop(2, 'search', 4)]))
  await server.send(request(loop(3, 'browse', 4), { 'service.name': 'other' }))
  const shown = await preview('tool-loop', [{ options: { enabled: false } }], { project: 'shop', turns: 1 })
  expect([shown.turnsChecked, shown.complete, turnsOf(shown.removed)]).toEqual([1, false, [traceIdOf(2)]])
  expect((await preview('tool-loop', [{ options: { minRepeats: 1 } }])).error).toMatch(/minRepeats/)
  expect((await server.get('/api/rule-scopes?project=other')).tools).toEqual(['browse'])
})

test('a scope inherits from all but its own tuning', async () => {
  const tunings = [
    { project: 'shop', options: { minRepeats: 5 } },
    { project: 'shop', tool: 'search', options: { minRepeats: 8 } },
  ]
  await server.request('PUT', '/api/rules/tool-loop/tunings', { tunings })
  const inherited = async (scope) => (await server.get(`/api/rules/tool-loop/inherited?${scope}`)).values.minRepeats
  expect([await inherited('project=shop'), await inherited('project=shop&tool=search')]).toEqual([3, 5])
})

test('what is read is bounded in spans and in text', () => {
  const size = (turnId, spans, characters = 1) => ({ turnId, spans, characters })
  const sizes = [size('huge', 1, 101), size('a', 3000), size('b', 3000), size('c', 5), size('d', 3000), size('e', 1)]
  expect(batchesWithin(sizes, { spans: 7000, characters: 100 })).toEqual([['a'], ['b', 'c']])
})

test('it reads no further once the caller has gone', async () => {
  const caller = new AbortController()
  const ids = times(500, String)
  const spansOfTurns = vi.fn(async () => {
    caller.abort()
    return []
  })
  const history = {
    latestTurns: async () => ids,
    sizes: async () => ids.map((turnId) => ({ turnId, spans: 1, characters: 1 })),
    findingsIn: async () => [],
    marksIn: async () => new Map(),
  }
  const run = createPreviewer({ telemetry: { history, reads: { spansOfTurns } }, plan: () => ({}) })
  await run({ ruleId: 'tool-loop', turns: 500, signal: caller.signal })
  expect(spansOfTurns).toHaveBeenCalledOnce()
})

test('when checking runs out of time, it is the oldest turns that are left out', async () => {
  const history = {
    latestTurns: async () => ['3', '2', '1'],
    sizes: async (turnIds) => turnIds.map((turnId) => ({ turnId, spans: 4000, characters: 1 })),
    findingsIn: async () => [],
    marksIn: async () => new Map(),
  }
  // Each batch takes three seconds to check.
  const slowTurn = (turnId) => ({
    turnId,
    get startTime() {
      vi.setSystemTime(Date.now() + 3000)
      return Number(turnId)
    },
  })
  const reads = { spansOfTurns: async (turnIds) => turnIds }
  const run = createPreviewer({
    telemetry: { history, reads },
    plan: () => ({ assemble: ({ spans }) => slowTurn(spans) }),
  })
  try {
    const draft = { entries: [] }
    const result = await run({ ruleId: 'tool-loop', draft, turns: 500, signal: new AbortController().signal })
    expect(result).toMatchObject({ turnsChecked: 2, complete: false, since: 2 })
  } finally {
    vi.useRealTimers()
  }
})
