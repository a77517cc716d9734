import type { TurnFeatures } from '../../../store/features.ts'
import { stableId } from '../../../store/ids.ts'
import type { Suggestion } from './suggestion.ts'

/** Each list of suggestions has the best first. */
export interface Claims {
  count: number
  seed: string
  /** What a random pick may be. */
  pool: TurnFeatures[]
  watched: Suggestion[][]
  disliked: Suggestion[]
  suspected: Suggestion[][]
  nearMisses: Suggestion[][]
}

const RANDOM_SHARE = 1 / 3
/** Of what the random share leaves. */
const WATCH_SHARE = 0.6
const MAX_LEADS = 6
const PER_SESSION = { toRead: 2, leads: 1 }

type Picks = Map<TurnFeatures, Suggestion>

export function shareOut(claims: Claims): { toRead: Suggestion[]; leads: Suggestion[] } {
  const { count, seed, pool, watched, disliked, suspected, nearMisses } = claims
  const drawn = shuffled(pool, seed)
  const first = drawn.slice(0, Math.round(count * RANDOM_SHARE))
  const room = count - first.length
  const taken = new Set(first)
  const aimed: Picks = new Map()
  const leads: Picks = new Map()

  // The order of the watches changes with the seed, so that none always goes short when places are few.
  const watches = shuffled(watched, seed)
  deal(watches, aimed, taken, { upTo: Math.ceil(room * WATCH_SHARE), perSession: PER_SESSION.toRead })
  const hunted = nearMisses.map((list) => list.filter(({ turn }) => turn.dislikedAt === null))
  deal(hunted, leads, taken, { upTo: MAX_LEADS, perSession: PER_SESSION.leads })
  deal([disliked, ...suspected], aimed, taken, { upTo: room, perSession: PER_SESSION.toRead })
  // What a person asked for comes before chance, even from one session.
  for (const perSession of [PER_SESSION.toRead, room])
    deal([disliked, ...watches], aimed, taken, { upTo: room, perSession })

  const random = new Set([...first, ...drawOn(drawn.slice(first.length), aimed, room - aimed.size, seed)])
  const reasons = [disliked, ...watched, ...suspected, ...nearMisses].flat()
  const notRandom = (picks: Picks): Suggestion[] => [...picks.values()].filter(({ turn }) => !random.has(turn))
  return {
    toRead: [...notRandom(aimed), ...[...random].map((turn) => atRandom(turn, reasons))],
    leads: notRandom(leads),
  }
}

/** An order that the seed alone decides: no list's own order, and no property of a turn. */
function shuffled<Item extends TurnFeatures | Suggestion[]>(items: Item[], seed: string): Item[] {
  return items
    .map((item, index) => ({ item, lot: stableId(seed, Array.isArray(item) ? index : item.turnId) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ item }) => item)
}

/** The lists take turns to add their best to `picks`, until it has `upTo` or none has more. */
function deal(
  lists: Suggestion[][],
  picks: Picks,
  taken: Set<TurnFeatures>,
  { upTo, perSession }: { upTo: number; perSession: number },
): void {
  const waiting = [...lists]
  for (let list = waiting.shift(); list && picks.size < upTo; list = waiting.shift()) {
    const sessions = [...picks.keys()].map(({ sessionId }) => sessionId)
    const next = list.find(
      ({ turn }) => !taken.has(turn) && sessions.filter((id) => id === turn.sessionId).length < perSession,
    )
    if (!next) continue
    picks.set(next.turn, next)
    taken.add(next.turn)
    waiting.push(list)
  }
}

/**
 * Fills the spare places by drawing on. Skipping the turns that were picked for a reason would leave the suspect ones
 * out of the sample, and every estimate too low. So one that comes up joins the sample, in the place that it has.
 */
function drawOn(drawn: TurnFeatures[], aimed: Picks, places: number, seed: string): TurnFeatures[] {
  const free = drawn.flatMap((turn, index) => (aimed.has(turn) ? [] : [index]))
  if (places >= free.length) return drawn
  const last = free[places - 1]
  if (last === undefined) return []
  // Always stopping at a free turn would favour those. Going on to just before the next one, this often, evens it out.
  const goesOn = Number.parseInt(stableId(seed).slice(0, 8), 16) / 2 ** 32 < places / free.length
  return drawn.slice(0, goesOn ? free[places] : last + 1)
}

function atRandom(turn: TurnFeatures, reasons: Suggestion[]): Suggestion {
  const others = reasons.filter((reason) => reason.turn === turn).slice(0, 3)
  const why = ['Drawn at random', ...others.map((reason) => reason.why)].join('. ')
  return { turn, picked: 'random', why, strength: 0 }
}
