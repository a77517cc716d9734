import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { ProjectSummary, SessionDetail, SessionPage, SpanDetail, TurnDetail } from '../../api/types.ts'
import { getJson } from './request.ts'
import type { SessionTurn } from './types.ts'

export const LIVE_MS = 3000
/** Late spans and changed rules can still alter a closed turn, but seldom do. */
export const SETTLED_MS = 20_000

export function useProjects(): UseQueryResult<ProjectSummary[]> {
  return useQuery({
    queryKey: ['projects'],
    queryFn: () => getJson<ProjectSummary[]>(['projects']),
    refetchInterval: LIVE_MS,
  })
}

export interface SessionFilter {
  project: string | undefined
  withOtherTraces: boolean
  limit: number
  offset: number
}

export function useSessions(filter: SessionFilter): UseQueryResult<SessionPage> {
  return useQuery({
    queryKey: ['sessions', filter],
    queryFn: () => getJson<SessionPage>(['sessions'], { ...filter }),
    refetchInterval: LIVE_MS,
    placeholderData: keepPreviousData,
  })
}

export function useSession(sessionId: string, project: string | undefined): UseQueryResult<SessionDetail> {
  return useQuery({
    queryKey: ['session', sessionId, project],
    queryFn: () => getJson<SessionDetail>(['sessions', sessionId], { project }),
    refetchInterval: ({ state }) => (state.data ? LIVE_MS : false),
  })
}

export function useTurn(turnId: string): UseQueryResult<TurnDetail> {
  return useQuery({
    queryKey: ['turn', turnId],
    queryFn: () => getJson<TurnDetail>(['turns', turnId]),
    refetchInterval: ({ state }) => (state.data ? (state.data.turn.closed ? SETTLED_MS : LIVE_MS) : false),
  })
}

/** Only the session is polled. One of its turns is fetched again when its summary changes. */
export function useSessionTurn({ turnId, spanCount, findings, closed }: SessionTurn): UseQueryResult<TurnDetail> {
  return useQuery({
    queryKey: ['session-turn', turnId, spanCount, findings, closed],
    queryFn: () => getJson<TurnDetail>(['turns', turnId]),
    // A turn is stored a moment before its findings are, so a running one may be a step behind.
    refetchInterval: closed ? false : LIVE_MS,
    staleTime: SETTLED_MS,
    placeholderData: keepPreviousData,
  })
}

export function useSpan(traceId: string, spanId: string): UseQueryResult<SpanDetail> {
  return useQuery({
    queryKey: ['span', traceId, spanId],
    queryFn: () => getJson<SpanDetail>(['traces', traceId, 'spans', spanId]),
    staleTime: SETTLED_MS,
  })
}
