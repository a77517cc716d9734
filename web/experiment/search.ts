import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readExperimentSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
