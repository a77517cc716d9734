import type { CaseRow, Comparison, Summary, Trial, Variant } from '../data/experiments.ts'
import type { Tone } from '../ui/Badge.tsx'
import { formatCount, formatPercent } from '../ui/format.ts'

export type Change = NonNullable<CaseRow['variants'][number]['change']>

export const OUTCOME_TONES: Record<Trial['outcome'], Tone> = {
  pass: 'good',
  fail: 'high',
  diverged: 'medium',
  error: 'medium',
  unknown: 'neutral',
}

/** In the order in which they deserve a look. */
export const CHANGE_TONES: Record<Change, Tone> = {
  broken: 'high',
  fixed: 'good',
  flaky: 'medium',
  undecided: 'neutral',
  failing: 'neutral',
  passing: 'neutral',
}

export type Measure = Exclude<keyof Comparison, 'cases'>

/** A difference from the baseline, as a share: of all trials for quality, and else of the baseline's figure. */
export interface Shift {
  value: number | null
  interval: [number, number] | null
  verdict: string
  tone: Tone
}

const BETTER_AND_WORSE: Record<Measure, [string, string]> = {
  quality: ['Better', 'Worse'],
  durationMs: ['Faster', 'Slower'],
  costUsd: ['Cheaper', 'Costlier'],
  tokens: ['Fewer', 'More'],
}

export function shiftOf(comparison: Comparison, measure: Measure): Shift {
  const estimate = comparison[measure]
  const [better, worse] = BETTER_AND_WORSE[measure]
  const verdicts: Record<typeof estimate.verdict, [string, Tone]> = {
    better: [better, 'good'],
    worse: [worse, 'high'],
    unclear: ['No clear difference', 'neutral'],
    'too-few': ['Too few cases to tell', 'neutral'],
    undecided: ['Too much is unknown', 'medium'],
  }
  const [verdict, tone] = verdicts[estimate.verdict]
  if ('change' in estimate) return { value: estimate.change, interval: estimate.interval, verdict, tone }
  const { ratio, interval } = estimate
  return { value: ratio && ratio - 1, interval: interval && [interval[0] - 1, interval[1] - 1], verdict, tone }
}

/** In hundredths, with its sign. Only what is nothing reads as 0. */
export function signed(share: number): string {
  const size = Math.abs(share * 100)
  if (size < 1e-6) return '0'
  const digits = size < 1 ? { maximumSignificantDigits: 1 } : { maximumFractionDigits: 0 }
  return `${share < 0 ? '−' : '+'}${size.toLocaleString('en-US', digits)}`
}

export function formatShift({ value, interval }: Shift, measure: Measure): [value: string, interval: string] {
  return [
    value === null ? '' : `${signed(value)}${measure === 'quality' ? ' points' : '%'}`,
    interval ? `${signed(interval[0])} to ${signed(interval[1])}` : '',
  ]
}

export function formatPassRate({ passRate, trials }: Summary): string | null {
  if (!passRate || trials.pass + trials.fail === 0) return null
  return [...new Set(passRate.map(formatPercent))].join(' to ')
}

/** The trials that are neither a pass nor a fail. */
export function undecidedIn({ diverged, error, unknown }: Summary['trials']): string[] {
  return [
    diverged > 0 && `${formatCount(diverged)} diverged`,
    error > 0 && formatCount(error, 'error'),
    unknown > 0 && `${formatCount(unknown)} unknown`,
  ].filter((words) => words !== false)
}

export function describeTarget({ target }: Variant): string {
  if (target.type === 'http') return target.url
  if (target.type === 'model') return target.model ?? ''
  const settings = Object.entries(target.settings ?? {}).map((setting) => setting.join(' '))
  return [`The assistant on ${target.model}`, ...settings].join(', ')
}
