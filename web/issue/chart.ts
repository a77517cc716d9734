import type { IssueDetail } from '../../api/types.ts'

export interface Chart {
  from: number
  to: number
  /** The rate at the top edge. */
  ceiling: number
  /** How far across the chart a time is, from 0 to 1. */
  across(time: number): number
}

const CEILINGS = [0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8]
/** Keeps a lone bucket from filling the whole width. */
const MIN_BUCKETS = 12

/** Buckets are placed by their time, since those without turns are missing. */
export function chartOf({ buckets, bucketMs }: IssueDetail['trend'], resolvedAt: number | null): Chart {
  const times = buckets.flatMap(({ startTime }) => [startTime, startTime + bucketMs])
  if (resolvedAt !== null) times.push(resolvedAt, resolvedAt + bucketMs)
  const to = Math.max(...times)
  const from = Math.min(...times, to - MIN_BUCKETS * bucketMs)
  const peak = Math.max(...buckets.map(({ affected, turns }) => affected / turns))
  const ceiling = CEILINGS.find((rate) => rate >= peak) ?? 1
  return { from, to, ceiling, across: (time) => (time - from) / (to - from) }
}

export function describeBucket(ms: number): string {
  const hours = ms / 3_600_000
  const [count, unit] =
    hours < 1 ? [Math.round(hours * 60), 'minute'] : hours < 24 ? [hours, 'hour'] : [hours / 24, 'day']
  return count === 1 ? unit : `${count} ${unit}s`
}
