import { groupBy } from '../../store/group.ts'
import type { Tie } from '../../store/ties.ts'

/** A trace leaves a key for a later one, or takes one that was left. One that peeks leaves it for the next taker. */
export interface Offer<Trace> {
  trace: Trace
  key: string | null | undefined
  act: 'leaves' | 'takes' | 'peeks'
}

/**
 * Pairs each taker with a trace that left its key before. What is left is taken once, so conversations that begin alike
 * stay as many. The latest are the ones that went on, and they did so in the order in which they began.
 * The offers are in order of time.
 */
export function pairOffers<Trace extends Pick<Tie, 'startTime'>>(
  offers: Offer<Trace>[],
  maxPauseMs: number,
): [taker: Trace, giver: Trace][] {
  const pairs: [Trace, Trace][] = []
  for (const [key, alike] of groupBy(offers, (offer) => offer.key)) {
    if (!key) continue
    const waiting: Offer<Trace>[] = []
    const takers: Trace[] = []
    const taken = new Set<Offer<Trace> | undefined>()
    for (const offer of alike) {
      const { trace, act } = offer
      const latest = waiting.at(-1)?.trace
      if (act === 'leaves') waiting.push(offer)
      else if (!latest || trace.startTime - latest.startTime > maxPauseMs) continue
      else if (act === 'peeks') pairs.push([trace, latest])
      else {
        takers.push(trace)
        taken.add(waiting.pop())
      }
    }
    for (const [index, { trace }] of alike.filter((offer) => taken.has(offer)).entries())
      pairs.push([takers[index] as Trace, trace])
  }
  return pairs
}
