import { useSearch } from '@tanstack/react-router'
import { flagOf, numberOf, oneOf, type RawSearch, type Search, textOf } from '../search.ts'

export const SORTS = ['flagged', 'newest', 'oldest', 'slowest', 'costliest', 'longest'] as const

/** Other screens link here with these, to show the sessions behind a figure. */
export interface SessionsSearch extends Search {
  /** Turns that began at or after `from` and before `to`, as ISO times. */
  from?: string | undefined
  to?: string | undefined
  /** Instead of those, a stretch that ends now, such as 24h or 7d. */
  last?: string | undefined
  flagged?: true | undefined
  rule?: string | undefined
  issue?: string | undefined
  tool?: string | undefined
  model?: string | undefined
  /** A call failed: one of that tool or model, if one is named. */
  failed?: true | undefined
  user?: string | undefined
  q?: string | undefined
  sort?: (typeof SORTS)[number] | undefined
  withOtherTraces?: true | undefined
  page?: number | undefined
}

export function readSessionsSearch(raw: RawSearch): SessionsSearch {
  return {
    from: textOf(raw.from),
    to: textOf(raw.to),
    last: textOf(raw.last),
    flagged: flagOf(raw.flagged),
    rule: textOf(raw.rule),
    issue: textOf(raw.issue),
    tool: textOf(raw.tool),
    model: textOf(raw.model),
    failed: flagOf(raw.failed),
    user: textOf(raw.user),
    q: textOf(raw.q),
    sort: oneOf(SORTS, raw.sort),
    withOtherTraces: flagOf(raw.withOtherTraces),
    page: numberOf(raw.page),
  }
}

export function useSessionsSearch(): SessionsSearch {
  return useSearch({ from: '/sessions/' })
}
