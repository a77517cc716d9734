import { wilsonBound, Z_95 } from '../../rules/issues/statistics.ts'
import { type Bucket, type Timeline, timelineAround } from '../../store/buckets.ts'
import { plausibleExtent } from '../../store/extent.ts'
import type { Scores, Tally } from '../../store/scores.ts'
import { type Evaluator, poolOf, versionOf } from './book.ts'

export interface Rates extends Tally {
  /** Of those that passed or failed, with Wilson's 95% interval. */
  passRate: { value: number; low: number; high: number } | null
  trend: Timeline<Bucket & Tally> | null
}

/** Of the turns that chance picked, by the time at which they began. */
export async function ratesOf(
  scores: Scores,
  evaluator: Evaluator,
  { version, project, timeZone = 'UTC' }: { version: number; project?: string | undefined; timeZone?: string },
): Promise<Rates> {
  const [pool, of] = [poolOf(versionOf(evaluator).check, project), { evaluator: evaluator.name, version }]
  const extent = await plausibleExtent((period) => scores.extent(pool, of, period), Date.now())
  const timeline = extent && timelineAround(extent, timeZone)
  const buckets = timeline ? await scores.tallies(pool, of, timeline.buckets) : []
  const sum = (key: keyof Tally): number => buckets.reduce((total, bucket) => total + bucket[key], 0)
  const [passed, failed] = [sum('passed'), sum('failed')]
  const share = { hits: passed, total: passed + failed }
  const bound = (z: number): number => Math.min(1, Math.max(0, wilsonBound(share, z)))
  return {
    passed,
    failed,
    unknown: sum('unknown'),
    errors: sum('errors'),
    passRate: share.total > 0 ? { value: passed / share.total, low: bound(-Z_95), high: bound(Z_95) } : null,
    trend: timeline && { ...timeline, buckets },
  }
}
