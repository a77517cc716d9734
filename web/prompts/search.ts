import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readPromptsSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
