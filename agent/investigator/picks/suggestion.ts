import type { TurnFeatures } from '../../../store/features.ts'
import { groupBy } from '../../../store/group.ts'
import type { Picked } from '../../../store/investigations.ts'

/** One reason to look at one turn. */
export interface Suggestion {
  turn: TurnFeatures
  picked: Picked
  why: string
  /** Compares only with others of the same reason. */
  strength: number
  /** When the reason came to be, if that may be after the turn arrived. */
  knownAt?: number
}

/** With only the strongest for each turn. Of equals, the newest goes first. */
export function strongestFirst(suggestions: Suggestion[]): Suggestion[] {
  const sorted = suggestions.toSorted((a, b) => b.strength - a.strength || b.turn.startTime - a.turn.startTime)
  return [...groupBy(sorted, ({ turn }) => turn).values()].map(([strongest]) => strongest)
}

export function eachGroup(
  turns: TurnFeatures[],
  key: 'agent' | 'sessionId',
  suggest: (group: TurnFeatures[]) => Suggestion[],
): Suggestion[] {
  return [...groupBy(turns, (turn) => turn[key]).values()].flatMap((group) => suggest(group))
}
