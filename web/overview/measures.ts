import type { ChartProps } from '../charts/Chart.tsx'
import { formatCompact } from '../charts/series.ts'
import type { Figures } from '../data/overview.ts'
import type { SessionsSearch } from '../sessions/search.ts'
import { formatCount, formatDuration, formatPercent, formatUsd, totalTokens } from '../ui/format.ts'
import { costMissing, tokensMissing } from './spending.ts'

/** One thing that the overview shows, both as a headline figure and as a chart. */
export interface Measure {
  title: string
  /** The headline's name, if it is not the title. */
  headline?: string
  value(figures: Figures): number | null
  format(value: number): string
  /** What the value leaves out, if it is only a part. */
  missing?(figures: Figures): string | undefined
  /** A rate changes by points, and all else by percent. */
  isRate?: boolean
  /** More turns are neither good nor bad. */
  lessIsBetter?: boolean
  chart: Pick<ChartProps<Figures>, 'kind' | 'series' | 'format' | 'formatTick' | 'noteOf'>
  /** With the period, these find the sessions behind it. */
  sessions: SessionsSearch
}

const flaggedRate = ({ flaggedTurns, turns }: Figures): number | null => (turns > 0 ? flaggedTurns / turns : null)

export const MEASURES: Measure[] = [
  {
    title: 'Turns',
    value: ({ turns }) => turns,
    format: formatCount,
    chart: {
      kind: 'bars',
      series: [{ label: 'Turns', value: ({ turns }) => turns }],
      noteOf: ({ sessions }) => `In ${formatCount(sessions, 'session')}`,
    },
    sessions: {},
  },
  {
    title: 'Flagged rate',
    value: flaggedRate,
    format: formatPercent,
    isRate: true,
    lessIsBetter: true,
    chart: {
      kind: 'lines',
      series: [{ label: 'Flagged', value: flaggedRate, color: 'var(--high)' }],
      format: formatPercent,
      noteOf: ({ flaggedTurns, turns }) => `${formatCount(flaggedTurns)} of ${formatCount(turns, 'turn')}`,
    },
    sessions: { flagged: true },
  },
  {
    title: 'Latency',
    headline: 'Latency, p95',
    value: ({ p95Ms }) => p95Ms,
    format: formatDuration,
    lessIsBetter: true,
    chart: {
      kind: 'lines',
      series: [
        { label: 'p50', value: ({ p50Ms }) => p50Ms },
        { label: 'p95', value: ({ p95Ms }) => p95Ms },
        { label: 'p99', value: ({ p99Ms }) => p99Ms },
      ],
      format: formatDuration,
      formatTick: (ms) => (ms > 0 && ms < 1000 ? `${ms} ms` : `${formatCompact(ms / 1000)} s`),
    },
    sessions: { sort: 'slowest' },
  },
  {
    title: 'Tokens',
    value: totalTokens,
    format: formatCompact,
    missing: tokensMissing,
    chart: {
      kind: 'stacked',
      series: [
        { label: 'Input', value: ({ inputTokens }) => inputTokens },
        { label: 'Output', value: ({ outputTokens }) => outputTokens },
      ],
    },
    sessions: { sort: 'costliest' },
  },
  {
    title: 'Cost',
    value: ({ costUsd }) => costUsd,
    format: formatUsd,
    missing: costMissing,
    chart: {
      kind: 'bars',
      series: [{ label: 'Cost', value: ({ costUsd }) => costUsd }],
      format: formatUsd,
      formatTick: (usd) => (usd > 0 && usd < 1 ? formatUsd(usd) : `$${formatCompact(usd)}`),
    },
    sessions: { sort: 'costliest' },
  },
]
