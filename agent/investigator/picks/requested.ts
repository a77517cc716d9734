import type { TurnFeatures } from '../../../store/features.ts'
import { excerpt } from '../../../store/format.ts'
import type { PickRequest } from '../picks.ts'
import { type Suggestion, strongestFirst } from './suggestion.ts'

// The turns that a person asked to have read. Flagged ones count too: the rule may have seen something else.

const QUOTE_LENGTH = 300
const quoted = (text: string): string => JSON.stringify(excerpt(text, QUOTE_LENGTH))

/** A list for each watch, newest first. */
export async function watched(turns: TurnFeatures[], watches: PickRequest['watches']): Promise<Suggestion[][]> {
  if (turns.length === 0) return []
  const lists: Suggestion[][] = []
  for (const watch of watches) {
    const cases = new Set(await watch.narrow(turns.map(({ turnId }) => turnId)))
    const why = `It could be a case of the watch ${quoted(watch.text)}`
    const matching = turns.filter(({ turnId }) => cases.has(turnId))
    lists.push(strongestFirst(matching.map((turn) => ({ turn, picked: 'watch', why, strength: turn.startTime }))))
  }
  return lists
}

export function disliked(turns: TurnFeatures[]): Suggestion[] {
  return turns.flatMap((turn): Suggestion[] => {
    const { dislikedAt, dislikeNote } = turn
    if (dislikedAt === null) return []
    const why = `A person marked it as bad${dislikeNote?.trim() ? `, with the note ${quoted(dislikeNote)}` : ''}`
    return [{ turn, picked: 'disliked', why, strength: dislikedAt, knownAt: dislikedAt }]
  })
}
