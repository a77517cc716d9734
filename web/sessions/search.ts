import { useNavigate, useSearch } from '@tanstack/react-router'
import type { SessionFilter } from '../data/sessions.ts'
import { flagOf, oneOf, type RawSearch, type Search, textOf } from '../search.ts'
import { readTimeRange, spellForApi, type TimeRangeKeys } from '../ui/time-range.ts'

export const SORTS = ['flagged', 'newest', 'oldest', 'slowest', 'costliest', 'longest'] as const
export type Sort = (typeof SORTS)[number]

export const SORT_LABELS: Record<Sort, string> = {
  flagged: 'Flagged first',
  newest: 'Newest',
  oldest: 'Oldest',
  slowest: 'Slowest turn',
  costliest: 'Highest cost',
  longest: 'Most turns',
}

/** Other screens link here with these, to show the sessions behind a figure. They mean what they do in the API. */
export interface SessionsSearch extends Search, TimeRangeKeys {
  flagged?: true | undefined
  rule?: string | undefined
  issue?: string | undefined
  tool?: string | undefined
  model?: string | undefined
  /** A call failed: one of that tool or model, if one is named. */
  failed?: true | undefined
  user?: string | undefined
  /** Bounds stay text, so that one that is no number is refused and not dropped. */
  minDurationMs?: string | undefined
  maxDurationMs?: string | undefined
  minCostUsd?: string | undefined
  maxCostUsd?: string | undefined
  q?: string | undefined
  sort?: Sort | undefined
  withOtherTraces?: true | undefined
  cursor?: string | undefined
}

export function readSessionsSearch(raw: RawSearch): SessionsSearch {
  return {
    ...readTimeRange(raw),
    flagged: flagOf(raw.flagged),
    rule: textOf(raw.rule),
    issue: textOf(raw.issue),
    tool: textOf(raw.tool),
    model: textOf(raw.model),
    failed: flagOf(raw.failed),
    user: textOf(raw.user),
    minDurationMs: textOf(raw.minDurationMs),
    maxDurationMs: textOf(raw.maxDurationMs),
    minCostUsd: textOf(raw.minCostUsd),
    maxCostUsd: textOf(raw.maxCostUsd),
    q: textOf(raw.q),
    sort: oneOf(SORTS, raw.sort),
    withOtherTraces: flagOf(raw.withOtherTraces),
    cursor: textOf(raw.cursor),
  }
}

export function useSessionsSearch(): SessionsSearch {
  return useSearch({ from: '/sessions/' })
}

/** Any change leads to the first page, unless it names another. */
export function useChangeSessionsSearch(): (changes: SessionsSearch, options?: { replace: boolean }) => Promise<void> {
  const navigate = useNavigate({ from: '/sessions/' })
  return (changes, options) =>
    navigate({ search: (old: SessionsSearch) => ({ ...old, cursor: undefined, ...changes }), ...options })
}

/** The router also passes on keys that it does not know, which the API would refuse. */
export function filterOf(search: SessionsSearch): SessionFilter {
  const { project, flagged, rule, issue, tool, model, failed, user, q, withOtherTraces } = search
  const { minDurationMs, maxDurationMs, minCostUsd, maxCostUsd } = search
  const bounds = { minDurationMs, maxDurationMs, minCostUsd, maxCostUsd }
  return {
    project,
    flagged,
    rule,
    issue,
    tool,
    model,
    failed,
    user,
    q,
    withOtherTraces,
    ...bounds,
    ...spellForApi(search),
  }
}
