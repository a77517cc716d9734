import { formatCount } from '../../store/format.ts'
import type { SampleCounts } from '../../store/investigations.ts'
import { wilsonBound, Z_95 } from './statistics.ts'

export interface Estimate {
  turns: number | null
  low: number
  high: number | null
  text: string
}

const MIN_RANDOM = 10

/**
 * The turns that it was found in, and the unread ones at the rate of the random share. The other picks were chosen for
 * looking odd, so they say nothing of the rest.
 */
export function estimateTurns(found: number, sample: SampleCounts | undefined): Estimate {
  const seen = `A model found it in ${formatCount(found, 'turn')}`
  if (!sample) return { turns: null, low: found, high: null, text: `${seen}. Nothing looks for it any more.` }
  const { read, random, hits, unread } = sample
  const among = `${seen}, having read ${formatCount(read)}`
  if (unread === 0) return { turns: found, low: found, high: found, text: `${among}. No unflagged turn is unread.` }
  if (random < MIN_RANDOM) {
    const text = `${among}. It takes ${MIN_RANDOM} picked at random to estimate the other ${formatCount(unread)}, and there are ${random}.`
    return { turns: null, low: found, high: null, text }
  }
  const at = (z: number): number => found + Math.round(unread * wilsonBound({ hits, total: random }, z))
  const [low, turns, high] = [at(-Z_95), at(0), at(Z_95)]
  const text =
    `${among}. ${formatCount(hits)} of the ${formatCount(random)} picked at random had it, so with ${formatCount(unread)} unread ` +
    `about ${formatCount(turns, 'turn')} may have it (${formatCount(low)} to ${formatCount(high)}, at 95%).`
  return { turns, low, high, text }
}
