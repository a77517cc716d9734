import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readDatasetsSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
