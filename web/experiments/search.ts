import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readExperimentsSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
