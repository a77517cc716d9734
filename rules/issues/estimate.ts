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
 * The turns that it was found in, and the unread ones at the rate of the random picks. The other picks were chosen for
 * looking odd, so they say nothing of the rest.
 */
export function estimateTurns(found: number, cohorts: SampleCounts[] | undefined): Estimate {
  const seen = `A model found it in ${formatCount(found, 'turn')}`
  if (!cohorts) return { turns: null, low: found, high: null, text: `${seen}. Nothing looks for it any more.` }
  const sum = (of: (cohort: SampleCounts) => number, some = cohorts): number =>
    some.reduce((total, one) => total + of(one), 0)
  const unread = sum((cohort) => cohort.unread)
  const among = `${seen}, having read ${formatCount(sum(({ read }) => read))}`
  if (unread === 0) return { turns: found, low: found, high: found, text: `${among}. No unflagged turn is unread.` }

  // A cohort's picks speak for its own unread turns. Unequal weights make them worth fewer (Kish's effective size).
  const sampled = cohorts.filter((cohort) => cohort.random > 0 && cohort.unread > 0)
  const covered = sum((cohort) => cohort.unread, sampled)
  const total = covered ** 2 / sum((cohort) => cohort.unread ** 2 / cohort.random, sampled) || 0
  if (Math.round(total) < MIN_RANDOM) {
    const text = `${among}. Too few were picked at random to estimate the other ${formatCount(unread)}.`
    return { turns: null, low: found, high: null, text }
  }
  const rate = sum((cohort) => (cohort.unread * cohort.hits) / cohort.random, sampled) / covered
  const at = (z: number): number => found + Math.round(unread * wilsonBound({ hits: rate * total, total }, z))
  const [low, turns, high] = [at(-Z_95), at(0), at(Z_95)]
  const text =
    `${among}. Going by those picked at random, and with ${formatCount(unread)} unread, ` +
    `about ${formatCount(turns, 'turn')} may have it (${formatCount(low)} to ${formatCount(high)}, at 95%).`
  return { turns, low, high, text }
}
