import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readEvaluatorSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
