import { keepPreviousData, type UseQueryResult, useQueries, useQuery } from '@tanstack/react-query'
import type { Answer, QueryOf, SessionDetail, SpanDetail, TurnDetail } from '../../api/types.ts'
import { apiQuery, LIVE_MS, SETTLED_MS, useApi } from './hooks.ts'
import type { SessionTurn, SpanContent, SpanOutline, Turn } from './types.ts'

export function useSession(sessionId: string, project: string | undefined): UseQueryResult<SessionDetail> {
  return useApi(
    'GET /api/sessions/{sessionId}',
    { params: { sessionId }, query: { project } },
    { refetchInterval: ({ state }) => (state.data ? LIVE_MS : false) },
  )
}

/** A large turn is costly to read, so it is read less often. */
function pollingMs({ closed, spanCount }: Pick<Turn, 'closed' | 'spanCount'>): number {
  return (closed ? SETTLED_MS : LIVE_MS) * Math.max(1, spanCount / 2000)
}

export function useTurn(traceId: string): UseQueryResult<TurnDetail> {
  return useApi(
    'GET /api/turns/{traceId}',
    { params: { traceId } },
    { refetchInterval: ({ state }) => (state.data ? pollingMs(state.data.turn) : false) },
  )
}

/** The session is polled, and a closed turn is read again only when the session tells of a change in it. */
export function useSessionTurns(turns: SessionTurn[]): UseQueryResult<TurnDetail>[] {
  return useQueries({
    queries: turns.map((turn) =>
      apiQuery(
        'GET /api/turns/{traceId}',
        { params: { traceId: turn.turnId } },
        {
          staleTime: SETTLED_MS,
          refetchInterval: ({ state }) =>
            state.data && (!turn.closed || isBehind(state.data, turn)) ? pollingMs({ ...turn, closed: false }) : false,
        },
      ),
    ),
  })
}

function isBehind({ turn, findings }: TurnDetail, listed: SessionTurn): boolean {
  const flagging = findings.filter(({ muted, mark }) => !muted && mark !== 'wrong')
  // Log records change a turn without adding a span.
  const measures = ['spanCount', 'closed', 'durationMs', 'inputTokens'] as const
  return measures.some((measure) => turn[measure] !== listed[measure]) || flagging.length !== listed.findings
}

/** Payloads can be megabytes each, so they are not kept for long. */
const PAYLOAD = { staleTime: SETTLED_MS, gcTime: SETTLED_MS, structuralSharing: false }

export function useSpan({ traceId, spanId }: SpanOutline): UseQueryResult<SpanDetail> {
  return useApi('GET /api/traces/{traceId}/spans/{spanId}', { params: { traceId, spanId } }, PAYLOAD)
}

export function useSpanContent({ traceId, spanId }: SpanOutline): UseQueryResult<SpanContent> {
  return useApi('GET /api/traces/{traceId}/spans/{spanId}/content', { params: { traceId, spanId } }, PAYLOAD)
}

export function useToolCall(
  traceId: string,
  callId: string,
): UseQueryResult<Answer<'GET /api/turns/{traceId}/tool-calls/{callId}'>> {
  return useApi('GET /api/turns/{traceId}/tool-calls/{callId}', { params: { traceId, callId } }, PAYLOAD)
}

export function useMatches(
  asked: QueryOf<'GET /api/matches'>,
  growth: string,
): UseQueryResult<Answer<'GET /api/matches'>> {
  const isAsked = asked.q.trim() !== ''
  const query = apiQuery('GET /api/matches', { query: asked })
  return useQuery({
    ...query,
    // New spans bring new matches, and can move the old ones.
    queryKey: [...query.queryKey, growth],
    enabled: isAsked,
    placeholderData: isAsked ? keepPreviousData : undefined,
    staleTime: SETTLED_MS,
  })
}
