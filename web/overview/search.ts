import type { RawSearch, Search } from '../search.ts'

export function readOverviewSearch(_: RawSearch): Search {
  return {}
}
