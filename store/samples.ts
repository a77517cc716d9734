import { LRUCache } from 'lru-cache'
import { DAY, HOUR } from './buckets.ts'
import type { History, Measure, Sample } from './history.ts'

/** How many are read from before a batch and from within it. Few a turn, so that a tool that is called often still has samples from many turns. */
export const SAMPLES = { before: 400, within: 5000, perTurn: 5 }
const LOOKBACK_MS = 14 * DAY
const MOST_SERIES_KNOWN = 5000

/** Reads `History.samples`, but none from before `earliest`. */
export type SampleReader = (
  measure: Measure,
  query: { project: string; name: string | null; earliest: number; from: number; to: number },
) => Promise<Sample[]>

/** The busier a series is, the less of the past is read for it: first twice as much as it took the last time. */
export function withReach(read: SampleReader): History['samples'] {
  const reaches = new LRUCache<string, number>({ max: MOST_SERIES_KNOWN })
  return async (query) => {
    const series = JSON.stringify([query.project, query.measure, query.name])
    const from = Math.floor(query.from)
    const { measure, project, name, to } = query
    const readBack = (ms: number): Promise<Sample[]> =>
      read(measure, { project, name, earliest: from - ms, from, to: Math.ceil(to) })
    const isFull = (samples: Sample[]): boolean => (samples[SAMPLES.before - 1]?.startTime ?? from) < from
    const reach = reaches.get(series) ?? HOUR
    let samples = await readBack(reach)
    if (!isFull(samples) && reach < LOOKBACK_MS) samples = await readBack(LOOKBACK_MS)
    const taken = isFull(samples) ? Math.ceil(from - (samples[0] as Sample).startTime) : LOOKBACK_MS
    reaches.set(series, Math.min(LOOKBACK_MS, taken * 2))
    return samples
  }
}
