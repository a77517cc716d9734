import { oneOf, type RawSearch, type Search } from '../search.ts'

export interface RulesSearch extends Search {
  view?: 'alerts' | undefined
}

export function readRulesSearch(raw: RawSearch): RulesSearch {
  return { view: oneOf(['alerts'], raw.view) }
}
