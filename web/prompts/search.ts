import { flagOf, type RawSearch, type Search } from '../search.ts'

interface PromptsSearch extends Search {
  /** The form is open. */
  new?: true | undefined
}

export function readPromptsSearch(raw: RawSearch): PromptsSearch {
  return { new: flagOf(raw.new) }
}
