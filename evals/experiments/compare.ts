import { z } from 'zod'
import { groupBy } from '../../store/group.ts'
import { FEWEST, mean, pairedInterval } from './interval.ts'
import { CHANGES, changeOf, type Measure, type Observation, tally } from './observation.ts'
import { OUTCOMES } from './trial.ts'

const known = z.number().nullable()

const estimate = z.object({
  verdict: z
    .enum(['better', 'worse', 'unclear', 'too-few', 'undecided'])
    .describe('unclear: no clear difference. too-few: too few cases to tell. undecided: too much is not known'),
  cases: z.int().describe('How many it rests on'),
  families: z.int().describe('How many of them are independent'),
  baseline: known.describe("The baseline's mean on those cases"),
  interval: z.tuple([z.number(), z.number()]).nullable().describe(`95%, paired. Null under ${FEWEST} families`),
})

const ratioSchema = estimate
  .extend({ ratio: known.describe('The variant over the baseline in a typical case: the geometric mean') })
  .meta({ id: 'Ratio' })

export const comparisonSchema = z.object({
  quality: estimate.extend({ change: known.describe("The share of trials that pass, less the baseline's") }),
  durationMs: ratioSchema,
  costUsd: ratioSchema,
  tokens: ratioSchema,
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

export type Verdict = z.output<typeof estimate>['verdict']
export type Ratio = z.output<typeof ratioSchema>
export type Comparison = z.output<typeof comparisonSchema>
export type Summary = z.output<typeof summarySchema>

/** A wider interval around 0, in the share that passes or in the logarithm of a ratio, rules out too little. */
const WIDEST = 0.5
/** Of the cases, the most that may be unknown before that is the reason why there is no verdict. */
const MOST_UNKNOWN = 0.2
/** A family that was not sampled may differ by this factor, even if none in the sample did. */
const LEAST_REACH = Math.log(1.5)
/** Stands for the ratio where one side is 0, as a local model's price is. */
const MOST_RATIO = Math.log(1000)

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
function compareQuality(all: Pair[]): Comparison['quality'] {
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
  const verdict = verdictOf(interval)
  const isHidden = isClear(verdictOf(plain)) || mean(best) - mean(worst) > MOST_UNKNOWN
  return { ...figures, interval, verdict: isHidden && !isClear(verdict) ? 'undecided' : verdict }
}

/** By ratios, since times and costs are so skewed that an interval for the difference of means misses too often. */
function compareMeasure(all: Pair[], measure: Measure): Ratio {
  const pairs = all.filter(
    ({ before, after }) => measured(before, measure) !== null && measured(after, measure) !== null,
  )
  const was = byFamily(pairs, ({ before }) => measured(before, measure))
  const is = byFamily(pairs, ({ after }) => measured(after, measure))
  const logs = is.map((value, at) => logRatio(value, was[at] ?? 0))
  const ratio = logs.length > 0 ? Math.exp(mean(logs)) : null
  const figures = { cases: pairs.length, families: logs.length, baseline: meanOrNull(was), ratio }
  if (logs.length < FEWEST) return { ...figures, verdict: whyNone(all), interval: null }
  const [low, high] = pairedInterval(logs, Math.max(LEAST_REACH, ...logs.map(Math.abs)))
  const typical = verdictOf([-high, -low])
  // A little saved on most cases is no gain if a few lose more than all of it.
  const verdict = typical === (mean(is) > mean(was) ? 'better' : 'worse') ? 'unclear' : typical
  // The trials that are missing may well be the slow and costly ones.
  const missing = (repeats: Observation[]): number => mean(repeats.map((trial) => Number(trial[measure] === null)))
  const unknown = mean(all.map(({ before, after }) => Math.max(missing(before), missing(after))))
  return {
    ...figures,
    interval: [Math.exp(low), Math.exp(high)],
    verdict: unknown > MOST_UNKNOWN ? 'undecided' : verdict,
  }
}

function logRatio(is: number, was: number): number {
  return is === was ? 0 : Math.max(-MOST_RATIO, Math.min(MOST_RATIO, Math.log(is / was)))
}

/** For an interval in which more is better. */
function verdictOf([low, high]: [number, number]): Verdict {
  if (low > 0) return 'better'
  if (high < 0) return 'worse'
  return high - low > WIDEST ? 'too-few' : 'unclear'
}

function isClear(verdict: Verdict): boolean {
  return verdict === 'better' || verdict === 'worse'
}

/** More cases would not help where there were enough, and they gave no figure. */
function whyNone(all: Pair[]): Verdict {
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
