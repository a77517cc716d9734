import { afterAll, beforeAll, expect, test } from 'vitest'
import { NO_IDENTITY_KEYS } from '../../collector/assembly/identity.ts'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { createIntake } from '../../collector/intake.ts'
import { createJoiner } from '../../collector/joining/index.ts'
import { createEngine } from '../../rules/engine.ts'
import { IN_MEMORY, openDuckDB } from '../../store/duckdb/open.ts'
import { StoreUnavailableError } from '../../store/failures.ts'
import { agentTurn, request, say, times, traceIdOf } from '../support/traces.ts'

let telemetry
beforeAll(async () => {
  telemetry = await openDuckDB(IN_MEMORY)
})
afterAll(() => telemetry.close())

const TURNS = 5
let lastTrace = 0
const submissionOf = (spans) => ({
  signal: 'traces',
  encoding: 'json',
  body: Buffer.from(JSON.stringify(request(spans))),
})
const findingOf = ({ project, turnId }) => ({
  ...{ project, turnId, findingId: turnId, issueId: 'issue', rule: 'any', severity: 'low' },
  ...{ title: 'Any', message: 'Any', spanIds: [], callIds: [] },
})
const fail = () => {
  throw new TypeError('a bug')
}

/** Scans five turns, of which `faultsFor` spoils the third. */
async function scanWith(faultsFor) {
  const traces = times(TURNS, () => ++lastTrace)
  const ids = traces.map(traceIdOf)
  const [errors, told] = [[], new Set()]
  const intake = createIntake({ append: telemetry.append, onCommitted() {}, onError: fail })
  await intake.submit(submissionOf(traces.flatMap((trace) => agentTurn([say('Hello.')], { trace }))))
  const sound = {
    joiner: createJoiner(NO_IDENTITY_KEYS),
    assemble: (changed) => assembleTurn(changed, () => null),
    check: async (turns) => turns.map(findingOf),
    onLive: async (turns) => turns.map(({ turnId }) => told.add(turnId)),
  }
  const { onLive, ...plan } = { ...sound, ...faultsFor(ids[2], sound) }
  const freshness = { recipe: 'same', quietBefore: 0 }
  const engine = createEngine({
    changes: telemetry.changes,
    plan: () => ({ ...plan, freshness }),
    onLive,
    onError: (error) => errors.push(error.message),
  })
  const outage = await engine.drain().catch((error) => error)
  if (outage) await engine.drain()
  const places = async (view) => {
    const { rows } = await telemetry.sql.run(`SELECT turn_id FROM ${view} WHERE turn_id >= '${ids[0]}' ORDER BY 1`)
    return rows.map(([id]) => ids.indexOf(id))
  }
  return {
    outage,
    pending: await engine.pending(),
    spans: (await places('spans')).length,
    turns: await places('turns'),
    findings: await places('findings'),
    told: ids.flatMap((id, index) => (told.has(id) ? index : [])),
    errors: [...new Set(errors)].map((error) => error.replace(ids[2], 'BAD')),
  }
}

const [ALL, OTHERS] = [
  [0, 1, 2, 3, 4],
  [0, 1, 3, 4],
]
const SOUND = { outage: undefined, pending: 0, spans: TURNS * 2, turns: ALL, findings: ALL, told: ALL, errors: [] }
const has = (items, bad) => items.some(({ turnId, traceId }) => (turnId ?? traceId) === bad)

test.each([
  [
    'joining',
    (bad) => ({
      joiner: {
        tieOf: ([{ traceId }]) => ({ traceId, startTime: 1, keys: [], clues: {} }),
        place: (ties) =>
          has(ties, bad)
            ? fail()
            : new Map(ties.map(({ traceId }) => [traceId, { turnId: traceId, circle: traceId, isOver: false }])),
      },
    }),
    { errors: ['Trace BAD could not be joined with others'] },
  ],
  [
    'assembly, even without its attributes',
    (bad, { assemble }) => ({
      assemble: (changed) => (has(changed.spans, bad) && changed.spans.length > 1 ? fail() : assemble(changed)),
    }),
    { turns: OTHERS, errors: ['The attributes of trace BAD could not be read'] },
  ],
  [
    'saving',
    (bad, { assemble }) => ({
      assemble(changed) {
        const turn = assemble(changed)
        return turn.turnId === bad ? { ...turn, messages: turn.messages.map((one) => ({ ...one, role: null })) } : turn
      },
    }),
    { turns: OTHERS, errors: ['Turn BAD could only be saved without its attributes'] },
  ],
  [
    'checking',
    (bad, { check }) => ({ check: async (turns) => (has(turns, bad) ? fail() : check(turns)) }),
    { findings: OTHERS, errors: ['Turn BAD could not be checked'] },
  ],
  [
    'saving its finding',
    (bad) => ({
      check: async (turns) =>
        turns.map((turn) => ({ ...findingOf(turn), ...(turn.turnId === bad && { title: null }) })),
    }),
    { findings: OTHERS, errors: ['A finding of any in turn BAD could not be saved'] },
  ],
  [
    'alerting',
    (bad, { onLive }) => ({ onLive: async (turns) => (has(turns, bad) ? fail() : onLive(turns)) }),
    { told: OTHERS, errors: ['Turn BAD could not be alerted on'] },
  ],
])('a turn that fails in %s is reported, and the others of its batch are scanned', async (_, faultsFor, expected) => {
  expect(await scanWith(faultsFor)).toEqual({ ...SOUND, ...expected })
})

test('an outage of the store sets no turn aside', async () => {
  const outages = [new StoreUnavailableError('The disk is full')]
  const [outage] = outages
  const faultsFor = (_, { check }) => ({
    check: (turns) => (outages.length > 0 ? Promise.reject(outages.pop()) : check(turns)),
  })
  expect(await scanWith(faultsFor)).toEqual({ ...SOUND, outage })
})

test.each([null, 7])(
  'a span with the scope %s, which the store refuses, fails neither its request nor its commit',
  async (scope) => {
    const spoil = ({ span, imported }) => ({ imported, span: span.name === 'spoilt' ? { ...span, scope } : span })
    const append = (spans) => telemetry.append(spans.map(spoil))
    const intake = createIntake({ append, onCommitted() {}, onError() {} })
    const turns = times(3, () => [agentTurn([say('Hello.')], { trace: ++lastTrace })])
    turns[2][0].name = 'spoilt'
    const answers = await Promise.all(turns.map((spans) => intake.submit(submissionOf(spans))))
    expect(answers).toEqual([[], [], [expect.stringMatching(/^span "spoilt" of trace \w+: the store refuses/)]])
    const [freshness, joiner] = [{ recipe: 'same', quietBefore: 0 }, createJoiner(NO_IDENTITY_KEYS)]
    const batch = await telemetry.changes.next(freshness, joiner)
    expect(batch.turns.slice(-3).map(({ spans }) => spans.length)).toEqual([2, 2, 1])
    expect(intake.counts()).toMatchObject({ taken: { spans: 5 }, rejected: { store: 1 }, queuedBytes: 0 })
  },
)
