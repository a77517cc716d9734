import { numberOf, type RawSearch, type Search, textOf } from '../search.ts'

/** A turn, or else a dataset's case. */
export interface NewReplaySearch extends Search {
  turn?: string | undefined
  exchange?: number | undefined
  dataset?: string | undefined
  case?: string | undefined
}

export function readNewReplaySearch(raw: RawSearch): NewReplaySearch {
  return {
    turn: textOf(raw.turn),
    exchange: numberOf(raw.exchange),
    dataset: textOf(raw.dataset),
    case: textOf(raw.case),
  }
}
