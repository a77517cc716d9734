import { type RawSearch, readSearch, type Search } from '../search.ts'

export function readPromptSearch(raw: RawSearch): Search {
  return readSearch(raw)
}
