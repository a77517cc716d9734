import type { RawSearch, Search } from '../search.ts'

export function readRuleSearch(_: RawSearch): Search {
  return {}
}
