import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query'
import type { QueryOf, SessionPage } from '../../api/types.ts'
import { LIVE_MS, useApi } from './hooks.ts'

export function useSessions(query: QueryOf<'GET /api/sessions'>): UseQueryResult<SessionPage> {
  return useApi('GET /api/sessions', { query }, { refetchInterval: LIVE_MS, placeholderData: keepPreviousData })
}
