import { z } from 'zod'
import { groupBy } from '../../store/group.ts'
import { FEWEST, mean, pairedInterval } from './interval.ts'
import { CHANGES, changeOf, type Measure, type Observation, tally } from './observation.ts'
import { OUTCOMES } from './trial.ts'

const known = z.number().nullable()

const differenceSchema = z
  .object({
    verdict: z
      .enum(['better', 'worse', 'unclear', 'too-few', 'undecided'])
      .describe('unclear: no clear difference. too-few: too few cases to tell. undecided: too much is not known'),
    cases: z.int().describe('How many it rests on'),
    families: z.int().describe('How many of them are independent'),
    baseline: known.describe("The baseline's mean on those cases"),
    change: known.describe('The variant less the baseline'),
    interval: z.tuple([z.number(), z.number()]).nullable().describe(`95%, paired. Null under ${FEWEST} families`),
  })
  .meta({ id: 'Difference' })

export const comparisonSchema = z.object({
  quality: differenceSchema.describe('In the share of trials that pass'),
  durationMs: differenceSchema,
  costUsd: differenceSchema,
  tokens: differenceSchema,
  cases: z.record(z.enum(CHANGES), z.array(z.string())).describe('The ids of those that both have tried'),
})

export const summarySchema = z.object({
  trials: z.record(z.enum(OUTCOMES), z.int()),
  passRate: z
    .tuple([z.number(), z.number()])
    .nullable()
    .describe('The least and the most that it can be. They differ by the undecided trials'),
  durationMs: known.describe('The mean for a turn, as are the next two'),
  costUsd: known,
  tokens: known,
})

export type Difference = z.output<typeof differenceSchema>
export type Comparison = z.output<typeof comparisonSchema>
export type Summary = z.output<typeof summarySchema>

/** A wider interval around 0, as a share of all trials or of the baseline's figure, rules out too little. */
const WIDEST = 0.5
/** Of the cases, the most that may be unknown before that is the reason why there is no verdict. */
const MOST_UNKNOWN = 0.2
/** A family that was not sampled may differ by this share of the figure, even if none in the sample did. */
const LEAST_REACH = 0.25

interface Pair {
  caseId: string
  family: string
  before: Observation[]
  after: Observation[]
}

/** One variant by itself. Repeats are averaged within a case, and cases within a family. */
export function summarise(trials: Observation[]): Summary {
  const cases = pairsOf(trials, trials)
  const overall = (read: (repeats: Observation[]) => number | null): number | null =>
    meanOrNull(byFamily(cases, ({ after }) => read(after)))
  const [least, most] = [overall(leastRate), overall(mostRate)]
  return {
    trials: tally(trials),
    passRate: least === null || most === null ? null : [least, most],
    durationMs: overall((repeats) => measured(repeats, 'durationMs')),
    costUsd: overall((repeats) => measured(repeats, 'costUsd')),
    tokens: overall((repeats) => measured(repeats, 'tokens')),
  }
}

/** A variant against its baseline, on the cases that both have tried. */
export function compare(baseline: Observation[], variant: Observation[]): Comparison {
  const pairs = pairsOf(baseline, variant)
  const changes = groupBy(pairs, ({ before, after }) => changeOf(before, after))
  const ids = CHANGES.map((change) => [change, changes.get(change)?.map(({ caseId }) => caseId) ?? []])
  return {
    quality: compareQuality(pairs),
    durationMs: compareMeasure(pairs, 'durationMs'),
    costUsd: compareMeasure(pairs, 'costUsd'),
    tokens: compareMeasure(pairs, 'tokens'),
    cases: Object.fromEntries(ids),
  }
}

/** The interval holds whichever way the undecided trials would have gone, so nothing is won by having them. */
function compareQuality(all: Pair[]): Difference {
  const pairs = all.filter(({ before, after }) => decidedRate([...before, ...after]) !== null)
  // Where one side has decided nothing, the estimate takes it to be like the other.
  const rate = (own: Observation[], other: Observation[]): number => decidedRate(own) ?? decidedRate(other) ?? 0
  const differences = byFamily(pairs, ({ before, after }) => rate(after, before) - rate(before, after))
  const figures = {
    cases: pairs.length,
    families: differences.length,
    baseline: meanOrNull(byFamily(pairs, ({ before, after }) => rate(before, after))),
    change: meanOrNull(differences),
  }
  if (differences.length < FEWEST) return { ...figures, verdict: whyNone(all), interval: null }
  const worst = byFamily(pairs, ({ before, after }) => leastRate(after) - mostRate(before))
  const best = byFamily(pairs, ({ before, after }) => mostRate(after) - leastRate(before))
  const plain = pairedInterval(differences, 1)
  const interval: [number, number] = [
    Math.max(-1, Math.min(plain[0], pairedInterval(worst, 1)[0])),
    Math.min(1, Math.max(plain[1], pairedInterval(best, 1)[1])),
  ]
  const verdict = verdictOf(interval, 1)
  const isHidden = isClear(verdictOf(plain, 1)) || mean(best) - mean(worst) > MOST_UNKNOWN
  return { ...figures, interval, verdict: isHidden && !isClear(verdict) ? 'undecided' : verdict }
}

function compareMeasure(all: Pair[], measure: Measure): Difference {
  const pairs = all.filter(
    ({ before, after }) => measured(before, measure) !== null && measured(after, measure) !== null,
  )
  const was = byFamily(pairs, ({ before }) => measured(before, measure))
  const differences = byFamily(pairs, ({ after }) => measured(after, measure)).map((is, at) => is - (was[at] ?? 0))
  const figures = {
    cases: pairs.length,
    families: was.length,
    baseline: meanOrNull(was),
    change: meanOrNull(differences),
  }
  if (was.length < FEWEST) return { ...figures, verdict: whyNone(all), interval: null }
  const scale = mean(was)
  const [low, high] = pairedInterval(differences, Math.max(LEAST_REACH * scale, ...differences.map(Math.abs)))
  // Less is better. And the trials that are missing may well be the slow and costly ones.
  const verdict = verdictOf([-high, -low], scale)
  const missing = (repeats: Observation[]): number => mean(repeats.map((trial) => Number(trial[measure] === null)))
  const unknown = mean(all.map(({ before, after }) => Math.max(missing(before), missing(after))))
  return { ...figures, interval: [low, high], verdict: unknown > MOST_UNKNOWN ? 'undecided' : verdict }
}

function verdictOf([low, high]: [number, number], scale: number): Difference['verdict'] {
  if (low > 0) return 'better'
  if (high < 0) return 'worse'
  return high - low > WIDEST * scale ? 'too-few' : 'unclear'
}

function isClear(verdict: Difference['verdict']): boolean {
  return verdict === 'better' || verdict === 'worse'
}

/** More cases would not help where there were enough, and they gave no figure. */
function whyNone(all: Pair[]): Difference['verdict'] {
  return new Set(all.map(({ family }) => family)).size < FEWEST ? 'too-few' : 'undecided'
}

function pairsOf(baseline: Observation[], variant: Observation[]): Pair[] {
  const others = groupBy(variant, ({ caseId }) => caseId)
  return [...groupBy(baseline, ({ caseId }) => caseId)].flatMap(([caseId, before]) => {
    const after = others.get(caseId)
    return after ? { caseId, family: before[0]?.family ?? caseId, before, after } : []
  })
}

function byFamily(pairs: Pair[], read: (pair: Pair) => number | null): number[] {
  return [...groupBy(pairs, ({ family }) => family).values()].flatMap((cases) => meanOrNull(cases.map(read)) ?? [])
}

function meanOrNull(values: (number | null)[]): number | null {
  const there = values.filter((value) => value !== null)
  return there.length > 0 ? mean(there) : null
}

function measured(repeats: Observation[], measure: Measure): number | null {
  return meanOrNull(repeats.map((trial) => trial[measure]))
}

function decidedRate(repeats: Observation[]): number | null {
  const { pass, fail } = tally(repeats)
  return pass + fail > 0 ? pass / (pass + fail) : null
}

function leastRate(repeats: Observation[]): number {
  return tally(repeats).pass / repeats.length
}

function mostRate(repeats: Observation[]): number {
  return 1 - tally(repeats).fail / repeats.length
}
