import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readLabellingSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
