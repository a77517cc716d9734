import { type RawSearch, type Search, textOf } from '../search.ts'

export interface RuleSearch extends Search {
  /** Changes that are not saved yet, as a query string of their own. */
  draft?: string | undefined
}

export function readRuleSearch(raw: RawSearch): RuleSearch {
  return { draft: textOf(raw.draft) }
}
