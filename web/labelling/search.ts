import { type RawSearch, readSearch, type Search, textOf } from '../search.ts'

export interface LabellingSearch extends Search {
  /** A turn of the round, any other turn to relabel, or `END`. Without it, the first that has no label. */
  turn?: string | undefined
}

export const END = 'end'

export function readLabellingSearch(raw: RawSearch): LabellingSearch {
  return { ...readSearch(raw), turn: textOf(raw.turn) }
}
