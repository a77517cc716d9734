import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query'
import type { SessionDetail, SpanDetail, TurnDetail } from '../../api/types.ts'
import { LIVE_MS, SETTLED_MS, useApi } from './hooks.ts'
import type { SessionTurn } from './types.ts'

export function useSession(sessionId: string, project: string | undefined): UseQueryResult<SessionDetail> {
  return useApi(
    'GET /api/sessions/{sessionId}',
    { params: { sessionId }, query: { project } },
    { refetchInterval: ({ state }) => (state.data ? LIVE_MS : false) },
  )
}

export function useTurn(traceId: string): UseQueryResult<TurnDetail> {
  return useApi(
    'GET /api/turns/{traceId}',
    { params: { traceId } },
    { refetchInterval: ({ state }) => (state.data ? (state.data.turn.closed ? SETTLED_MS : LIVE_MS) : false) },
  )
}

export function useSessionTurn({ turnId, closed }: SessionTurn): UseQueryResult<TurnDetail> {
  return useApi(
    'GET /api/turns/{traceId}',
    { params: { traceId: turnId } },
    { refetchInterval: closed ? SETTLED_MS : LIVE_MS, placeholderData: keepPreviousData },
  )
}

export function useSpan(traceId: string, spanId: string): UseQueryResult<SpanDetail> {
  return useApi('GET /api/traces/{traceId}/spans/{spanId}', { params: { traceId, spanId } }, { staleTime: SETTLED_MS })
}
