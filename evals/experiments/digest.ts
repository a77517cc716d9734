import { excerpt } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'
import { fitted } from '../checks/judge.ts'
import type { Comparison, Ratio, Summary, Verdict } from './compare.ts'
import type { CaseTrials, Experiment, Results } from './experiment.ts'

// Results as a model reads them. A key ends in its unit, which is where the check of an answer's figures looks for it.

export const VERDICTS: Record<Verdict, string> = {
  better: 'better',
  worse: 'worse',
  unclear: 'no clear difference',
  'too-few': 'too few cases to tell',
  undecided: 'too much is unknown to tell',
}
/** Examples of each change. The counts are always whole. */
const MOST_CASES = { broken: 8, other: 2 }
const TRANSCRIPT_ROOM = 2500

function rounded(value: number | null, factor = 1): number | null {
  return value === null ? null : Number((value * factor).toPrecision(4))
}

export function headline({ experimentId, name, dataset, state, note, done, total }: Experiment): Record<string, Json> {
  const page = `/experiments/${experimentId}`
  return {
    experiment: experimentId,
    name,
    dataset,
    state,
    ...(note && { note }),
    trials_done: done,
    trials: total,
    page,
  }
}

export function digest(results: Results): Json {
  const { experiment, variants } = results
  const { cases, families, repeats, unaligned } = experiment
  return {
    ...headline(experiment),
    cases,
    independent_cases: families,
    repeats,
    confidence_percent: 95,
    ...(unaligned.length > 0 && { judges_not_aligned_yet: unaligned }),
    variants: variants.map(({ summary, comparison }, place) => ({
      name: experiment.variants[place]?.name ?? '',
      prompt: experiment.variants[place]?.prompt ?? 'as recorded',
      ...figuresOf(summary),
      ...(comparison ? { against_baseline: changesOf(comparison) } : { is_baseline: true }),
      ...casesOf(results, place),
    })),
  }
}

function figuresOf({ trials, passRate, durationMs, costUsd, tokens }: Summary): Record<string, Json> {
  const [least = null, most = null] = passRate ?? []
  return {
    trials,
    pass_percent: rounded(least, 100),
    ...(most !== least && { if_all_undecided_passed_percent: rounded(most, 100) }),
    mean_ms: rounded(durationMs),
    mean_usd: rounded(costUsd),
    mean_tokens: rounded(tokens),
  }
}

function changesOf({ quality, durationMs, costUsd, tokens }: Comparison): Json {
  const inPercent = (
    { verdict, cases, interval }: Omit<Ratio, 'ratio'>,
    value: number | null,
    unchanged: number,
  ): Json => {
    const percent = (figure: number | null): number | null => rounded(figure === null ? null : figure - unchanged, 100)
    return {
      verdict: VERDICTS[verdict],
      cases,
      change_percent: percent(value),
      ...(interval && { low_percent: percent(interval[0]), high_percent: percent(interval[1]) }),
    }
  }
  return {
    pass_rate: inPercent(quality, quality.change, 0),
    typical_time: inPercent(durationMs, durationMs.ratio, 1),
    typical_cost: inPercent(costUsd, costUsd.ratio, 1),
    typical_tokens: inPercent(tokens, tokens.ratio, 1),
  }
}

function casesOf({ cases }: Results, place: number): Record<string, Json> {
  const wanted = place === 0 ? ['failing', 'flaky', 'undecided'] : ['broken', 'fixed', 'flaky', 'undecided']
  return Object.fromEntries(
    wanted.map((change) => {
      const found = cases.filter(({ variants }) => variants[place]?.change === change)
      const some = found
        .slice(0, MOST_CASES[change === 'broken' ? change : 'other'])
        .map(({ caseId, input, variants }) => ({
          case: caseId,
          input: excerpt(input),
          why: excerpt(variants[change === 'fixed' ? 0 : place]?.why ?? '', 120),
        }))
      return [change, { cases: found.length, ...(some.length > 0 && { such_as: some }) }]
    }),
  )
}

/** Of each variant, the first repeat that did not pass, or else the first. */
export function digestCase({ variants }: Experiment, { case: tried, variants: trials }: CaseTrials): Json {
  return {
    input: excerpt(tried.input, 1000),
    variants: trials.map((repeats, place) => {
      const trial = repeats.find(({ outcome }) => outcome !== 'pass') ?? repeats[0]
      return {
        name: variants[place]?.name ?? '',
        outcomes: repeats.map(({ outcome }) => outcome),
        ...(trial && {
          why: trial.why,
          checks: trial.checks.map(({ label, verdict }) => `${verdict}: ${label}`),
          steps: fitted(trial.replay.steps, TRANSCRIPT_ROOM) as Json,
        }),
      }
    }),
  }
}
