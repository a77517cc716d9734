import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readDatasetSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
