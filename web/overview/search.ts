import { useSearch } from '@tanstack/react-router'
import { oneOf, type RawSearch, type Search } from '../search.ts'
import { readTimeRange, type TimeRangeKeys } from '../ui/time-range.ts'

export const TOOL_SORTS = ['calls', 'failures', 'p95', 'flagged'] as const
export const MODEL_SORTS = [...TOOL_SORTS, 'cost'] as const
export type CallSort = (typeof MODEL_SORTS)[number]

/** Without a time range, it shows the week before the latest turn. */
export interface OverviewSearch extends Search, TimeRangeKeys {
  toolSort?: CallSort | undefined
  modelSort?: CallSort | undefined
}

export function readOverviewSearch(raw: RawSearch): OverviewSearch {
  return {
    ...readTimeRange(raw),
    toolSort: oneOf(TOOL_SORTS, raw.toolSort),
    modelSort: oneOf(MODEL_SORTS, raw.modelSort),
  }
}

export function useOverviewSearch(): OverviewSearch {
  return useSearch({ from: '/overview' })
}
