import { useNavigate, useSearch } from '@tanstack/react-router'
import { numberOf, oneOf, type RawSearch, readSearch, type Search, textOf } from '../search.ts'

export interface DatasetSearch extends Search {
  view?: 'versions' | undefined
  /** By default the latest. */
  version?: number | undefined
  /** The id of the case that is open. */
  case?: string | undefined
  q?: string | undefined
  page?: number | undefined
}

function wholeFrom(least: number, value: unknown): number | undefined {
  const number = numberOf(value) ?? 0
  return Number.isSafeInteger(number) && number >= least ? number : undefined
}

export function readDatasetSearch(raw: RawSearch): DatasetSearch {
  return {
    ...readSearch(raw),
    view: oneOf(['versions'] as const, raw.view),
    version: wholeFrom(1, raw.version),
    case: textOf(raw.case),
    q: textOf(raw.q),
    page: wholeFrom(2, raw.page),
  }
}

export function useDatasetSearch(): DatasetSearch {
  return useSearch({ from: '/datasets/$name' })
}

/** Changes some keys of the address, and keeps the rest. */
export function useShow(): (change: DatasetSearch, replace?: boolean) => Promise<void> {
  const navigate = useNavigate({ from: '/datasets/$name' })
  return (change, replace = false) => navigate({ search: (old: DatasetSearch) => ({ ...old, ...change }), replace })
}
