import { keepPreviousData, type UseQueryOptions, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { Answer, BodyOf, QueryOf, SessionPage } from '../../api/types.ts'
import { apiQuery, LIVE_MS, useApi } from './hooks.ts'
import { callApi } from './request.ts'

export type SessionQuery = QueryOf<'GET /api/sessions'>
export type SessionFilter = Omit<QueryOf<'GET /api/session-news'>, 'since'>
export type ListedSession = SessionPage['sessions'][number]
export type SessionNews = Answer<'GET /api/session-news'>
export type ValueKey = QueryOf<'GET /api/session-values'>['key']
export type Reading = Answer<'GET /api/filter'>
export type ModelReading = Answer<'POST /api/filter'>
export type PlainFilter = Reading['filter']

const KEPT_MS = 60 * 60_000

/** A page is read once for each `visit`, and then holds still. */
export function useSessions(query: SessionQuery, visit: number): UseQueryResult<SessionPage> {
  const options = apiQuery('GET /api/sessions', { query })
  return useQuery({
    ...options,
    queryKey: [...options.queryKey, visit],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: KEPT_MS,
    placeholderData: keepPreviousData,
  })
}

export function useSessionNews(filter: SessionFilter, since: string): UseQueryResult<SessionNews> {
  // A search reads all text that has come since, which grows for as long as the page is left open.
  const refetchInterval = filter.q ? 5 * LIVE_MS : LIVE_MS
  return useApi('GET /api/session-news', { query: { ...filter, since } }, { refetchInterval })
}

export function useSessionCount(filter: SessionFilter): number | undefined {
  return useApi('GET /api/sessions', { query: { ...filter, limit: 1 } }).data?.total
}

export function useFilterValues(
  query: QueryOf<'GET /api/session-values'>,
): UseQueryResult<Answer<'GET /api/session-values'>> {
  return useApi('GET /api/session-values', { query }, { placeholderData: keepPreviousData, staleTime: LIVE_MS })
}

/** Text search must not wait on a reading that fails, and an old "today" must not come back. */
export function readingQuery(query: QueryOf<'GET /api/filter'>): UseQueryOptions<Reading> {
  return apiQuery('GET /api/filter', { query }, { retry: false, staleTime: LIVE_MS, gcTime: LIVE_MS })
}

/** Not a query, since nothing may repeat it unasked. */
export function askModelForFilter(body: BodyOf<'POST /api/filter'>, signal: AbortSignal): Promise<ModelReading> {
  return callApi('POST /api/filter', { body }, signal)
}
