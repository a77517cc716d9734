import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readEvaluatorsSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
