import { pino } from 'pino'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openInMemory } from '../../cli/data-folder.ts'
import { wire } from '../../cli/wiring.ts'
import { timelineOf } from '../../store/buckets.ts'
import { ALL_TIME } from '../../store/extent.ts'
import { SESSION_SORTS, VALUE_KEYS } from '../../store/sessions.ts'
import { searchPatterns } from '../../store/text-search.ts'
import { VIEW_NOTES } from '../../store/view-notes.ts'
import { CAPTURES, recordsOf } from '../support/captures.ts'
import { openTestStores } from '../support/store.ts'
import { T0, traceIdOf } from '../support/traces.ts'
import { addRecords, comparable, mixedTraffic, unordered } from './traffic.ts'

// Both stores get the same spans and records, and every way of reading them must give the same answer.

const errors = []
const log = pino({ level: 'warn' }, { write: (line) => errors.push(line) })
const config = parseConfig({ closeAfterSeconds: 1e9 })
const both = [
  await wire({ stores: await openInMemory(), config, log }),
  await wire({ stores: await openTestStores(), config, log }),
]
const [reference] = both.map(({ telemetry }) => telemetry)
afterAll(async () => {
  for (const { close } of both) await close()
  expect(errors).toEqual([])
})

const NOW = Date.now()
vi.useFakeTimers({ toFake: ['Date'], now: NOW })
const captured = CAPTURES.flatMap(({ name, requests }) =>
  requests.flatMap(recordsOf).map((span) => ({ ...span, project: name })),
)
for (const { telemetry, engine } of both) {
  for (const [index, spans] of [captured, ...mixedTraffic()].entries()) {
    vi.setSystemTime(NOW + index * 1000)
    await telemetry.append(spans.map((span) => ({ span, imported: index === 0 })))
    await engine.drain()
  }
  await addRecords(telemetry)
}
vi.useRealTimers()

const column = async (sql) => (await reference.sql.run(sql)).rows.flat()
const turnIds = await column('SELECT DISTINCT turn_id FROM spans ORDER BY 1')
const someTurns = [...turnIds.filter((_, index) => index % 6 === 0), ...[1, 2, 3, 4, 5, 900, 901, 0].map(traceIdOf)]
const issueIds = await column("SELECT issue_id FROM issues WHERE project = 'shop' ORDER BY 1")
const { buckets } = timelineOf({ from: T0 - 1000, to: T0 + 3_600_000 }, 'UTC')
const special = { project: 'tracehound', agent: 'assistant' }
const tone = { evaluator: 'tone', version: 1 }

async function expectSame(read, tidy = (answer) => answer) {
  const [expected, got] = await Promise.all(both.map(async ({ telemetry }) => tidy(comparable(await read(telemetry)))))
  expect(got).toEqual(expected)
  return expected
}

const each = async (items, read) => {
  const answers = []
  for (const item of items) answers.push([item, await read(item)])
  return answers
}

test.each(Object.keys(VIEW_NOTES))('the view %s has the same columns and rows', async (view) => {
  const json = (value) => (typeof value === 'string' && /^[[{]/.test(value) ? value.replaceAll('\\/', '/') : value)
  const { rows } = await expectSame(
    ({ sql }) => sql.run(`SELECT * FROM ${view}`),
    (result) => ({ ...result, rows: unordered(result.rows.map((row) => row.map(json))) }),
  )
  expect(rows.length).toBeGreaterThan(0)
})

test('every capture gives turns and findings', async () => {
  expect(await column("SELECT DISTINCT project FROM findings WHERE rule = 'tool-loop'")).toEqual(
    expect.arrayContaining(CAPTURES.map(({ name }) => name).filter((name) => name !== 'otel-openai-responses')),
  )
})

describe.each([
  ['all projects', (telemetry) => telemetry],
  ['without one', (telemetry) => telemetry.without('clinic')],
])('%s', (_, readersOf) => {
  const same = (read, tidy?) => expectSame((telemetry) => read(readersOf(telemetry)), tidy)

  test('turns, calls and spans', async () => {
    await same(({ reads }) => reads.projects())
    await same(({ reads }) => each(someTurns, reads.turn))
    await same(({ reads }) => each(someTurns, reads.retoldTurn))
    await same(({ history }) => each(someTurns, history.transcript))
    await same(({ reads }) => reads.spansOfTurns(turnIds), unordered)
    await same(({ reads }) => reads.findings(), unordered)
    const calls = (
      await reference.sql.run(
        'SELECT turn_id, call_id, span_id FROM tool_calls ORDER BY md5(turn_id || call_id) LIMIT 8',
      )
    ).rows
    await same(({ reads }) => each(calls, ([turnId, callId]) => reads.toolCall(turnId, callId)))
    const told = (
      await reference.sql.run('SELECT trace_id, span_id FROM logs WHERE trace_id IS NOT NULL ORDER BY log_id LIMIT 4')
    ).rows
    await same(({ reads }) => each([...calls, ...told], (row) => reads.span(row[0], row.at(-1))))
    await same(({ reads }) => reads.existing([...calls.flat(), ...issueIds, 'chat-1', 'ana', 'nothing']), unordered)
    for (const inSpans of [false, true])
      await same(
        ({ reads }) => reads.matches({ turnIds: someTurns, patterns: searchPatterns('refund CAFÉ chat'), inSpans }),
        unordered,
      )
  })

  test('exports', async () => {
    for (const selection of [
      {},
      { project: 'shop', from: T0 + 60_000, to: T0 + 600_000 },
      { session: 'chat-1' },
      { turn: traceIdOf(901) },
    ]) {
      const read = async (readers) => {
        const spans = []
        for await (const page of readers.export(selection)) spans.push(...page)
        return spans
      }
      expect((await same(read, unordered)).length).toBeGreaterThan(0)
    }
  })

  const FILTERS = [
    {},
    { project: 'shop' },
    { withOtherTraces: true },
    { from: T0 + 300_000, to: T0 + 900_000 },
    { flagged: true, user: 'ana' },
    { rule: 'tool-loop' },
    { issue: issueIds[0] },
    { tool: 'refund', failed: true },
    { model: 'claude-haiku-4-5', failed: true },
    { failed: true, minDurationMs: 200, maxDurationMs: 5000 },
    { minCostUsd: 0.001, maxCostUsd: 0.004 },
    { q: 'café' },
    { q: '"gateway timeout" refund' },
    { q: "it's \\ $1 internal.turns" },
    { q: traceIdOf(901) },
    { q: 'ana' },
  ]

  test.each(FILTERS)('sessions that meet %j', async (filter) => {
    const tidy = ({ sessions, total, flagged }) => ({ total, flagged, sessions: unordered(sessions) })
    await same(({ sessions }) => sessions.list({ ...filter, sort: 'slowest', limit: 500 }), tidy)
    await same(({ sessions }) =>
      each(['tool', filter.q ? 'user' : 'issue'], (key) => sessions.values({ ...filter, key, limit: 50 })),
    )
  })

  test('sessions in each order, alone, and their names', async () => {
    for (const sort of SESSION_SORTS)
      await same(({ sessions }) => sessions.list({ project: 'shop', sort, limit: 5 }).then((page) => page.sessions))
    await same(({ sessions }) => each(VALUE_KEYS, (key) => sessions.values({ key, containing: 'a', limit: 9 })))
    await same(({ sessions }) =>
      each([['chat-1'], ['chat-1', 'shop'], [traceIdOf(2)], ['none']], (args) => sessions.get(...args)),
    )
    await same(
      ({ sessions }) => sessions.names({ words: ['ANA', 'lópez'], usersPerWord: 2 }),
      (names) => Object.values(names).map(unordered),
    )
  })

  test('issues', async () => {
    await same(
      ({ issues }) => each([{}, { project: 'shop', states: ['open', 'regressed'] }, { issueIds }], issues.list),
      (lists) => lists.map(([, list]) => unordered(list)),
    )
    await same(({ issues }) => each([undefined, 'shop', 'none'], issues.totals))
    await same(({ issues }) => issues.tallies(), unordered)
    await same(({ issues }) => issues.activity(issueIds, undefined, buckets))
    await same(({ issues }) => issues.seenBefore(issueIds, [traceIdOf(2)]))
    await same(({ issues }) =>
      each([...issueIds, 'none'], (id) =>
        Promise.all([
          issues.examples(id, 'worst', 3),
          issues.examples(id, 'newest', 3),
          issues.exposure(id, { from: T0, to: T0 + 900_000 }),
          issues.trend(id, buckets),
          issues.extent(id, 'affected', ALL_TIME),
          issues.extent(id, 'exposed', ALL_TIME),
          issues.traits(id),
        ]),
      ),
    )
  })

  test('the overview', async () => {
    for (const project of [undefined, 'shop', 'none']) {
      const scope = { project, ...ALL_TIME }
      await same(({ overview }) =>
        Promise.all([overview.extent(scope), overview.tools(scope, 5), overview.models(scope, 50)]),
      )
      await same(({ overview }) => each([buckets, [ALL_TIME]], (periods) => overview.figures(project, periods)))
    }
  })

  test('history', async () => {
    const series = [
      ['turn-ms', 'helper'],
      ['turn-usd', 'helper'],
      ['turn-ms', null],
      ['tool-ms', 'search'],
      ['cached-tokens', null],
    ]
    await same(({ history }) =>
      each(series, ([measure, name]) =>
        history.samples({ project: 'shop', measure, name, from: T0 + 600_000, to: T0 + 1_200_000 }),
      ),
    )
    await same(({ history }) =>
      Promise.all([
        history.latestTurns(7, 'shop'),
        history.sizes(someTurns),
        history.marksIn(turnIds),
        history.names('shop'),
      ]),
    )
    await same(({ history }) => history.findingsIn(turnIds), unordered)
    await same(({ history }) => each([{}, { project: 'shop', days: 1 }, { project: 'none' }], history.gaps))
    await same(({ history }) => history.features({ project: 'shop', limit: 30, arrivedAfter: 0 }))
  })

  test('labels, readings, reports and scores', async () => {
    await same(({ labels }) => Promise.all([labels.ofTurns(turnIds), labels.named('helpful', 0)]))
    await same(({ investigations: all }) =>
      Promise.all([
        all.arrivals(special),
        all.unexplained(special).then(unordered),
        all.foundHealthy(turnIds).then(unordered),
        each(issueIds, all.reports),
      ]),
    )
    await same(
      ({ investigations }) => investigations.samples(issueIds.map((issueId) => ({ issueId, since: 0 }))),
      (samples) => Object.values(samples).map(unordered),
    )
    for (const pool of [
      { scope: 'turn', project: 'shop', special },
      { scope: 'session', project: undefined, special },
    ]) {
      await same(({ scores }) =>
        Promise.all([
          scores.ofTurns(turnIds).then(unordered),
          scores.due(pool, { evaluator: 'tone', share: 0.5, since: 0, quietBefore: NOW + 2500, limit: 10 }),
          scores.latest(pool),
          scores.sample(pool, tone, 6),
          scores.candidates(pool, tone, { labelledSince: 0, without: [traceIdOf(3)], limit: 5 }),
          scores.extent(pool, tone, ALL_TIME),
          scores.tallies(pool, tone, buckets),
          scores.list(pool, tone, { verdict: 'fail', without: [], offset: 1, limit: 3 }),
        ]),
      )
    }
  })
})

test('what a deletion would take, and what it leaves', async () => {
  const doomed = (turns) => unordered(turns.map((turn) => ({ ...turn, traceIds: turn.traceIds.sort() })))
  const quoting = { traceIds: [traceIdOf(2)], names: ['lópez-17'] }
  for (const subject of [
    { kind: 'user', id: 'ana' },
    { kind: 'session', id: 'chat-1', project: 'shop' },
    { kind: 'project', id: 'clinic' },
  ])
    expect((await expectSame(({ erasure }) => erasure.turnsOf(subject), doomed)).length).toBeGreaterThan(0)
  await expectSame(({ erasure }) => erasure.turnsQuoting(quoting, { also: [traceIdOf(901)] }), doomed)
  await expectSame(({ erasure, vitals }) =>
    Promise.all([
      erasure.oldest({ before: T0 + 900_000, limit: 500 }),
      erasure.countSpans(),
      erasure.judgesOf(turnIds).then(unordered),
      erasure.count(someTurns, { project: 'clinic', author: 'kim', quoting }),
      vitals({ project: 'shop', since: T0 }),
    ]),
  )
  await expectSame(async ({ erasure, sql }) => {
    await erasure.removeRecords({ project: 'clinic', author: 'kim', quoting })
    await erasure.removeTurns(someTurns)
    return each(Object.keys(VIEW_NOTES), async (view) => (await sql.run(`SELECT count(*) FROM ${view}`)).rows)
  })
})
