import { useSearch } from '@tanstack/react-router'
import { numberOf, oneOf, type RawSearch, type Search } from '../search.ts'

const STATES = ['regressed', 'resolved', 'muted'] as const

export interface IssuesSearch extends Search {
  /** The issues to list, if not all that are open or regressed. */
  state?: (typeof STATES)[number] | undefined
  page?: number | undefined
}

export function readIssuesSearch(raw: RawSearch): IssuesSearch {
  const page = numberOf(raw.page) ?? 1
  return { state: oneOf(STATES, raw.state), page: Number.isInteger(page) && page > 1 ? page : undefined }
}

export function useIssuesSearch(): IssuesSearch {
  return useSearch({ from: '/issues' })
}
