import { contentAmong, contentOf } from '../collector/assembly/content.ts'
import { criticalPath } from '../rules/critical-path.ts'
import { asForest } from '../store/parents.ts'
import { ARRIVAL_MS, MAX_MATCHES, type TurnDetail } from '../store/reads.ts'
import { isReplayId } from '../store/replays.ts'
import { type Span, timingOf } from '../store/span.ts'
import { searchPatterns } from '../store/text-search.ts'
import type { TURN_ENDPOINTS } from './contract/turns.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function turnHandlers({ anyTurn: { reads, sessions } }: Services): Handlers<typeof TURN_ENDPOINTS> {
  const findSpan = async ({ traceId, spanId }: Pick<Span, 'traceId' | 'spanId'>): Promise<Span> =>
    found(await reads.span(traceId.toLowerCase(), spanId.toLowerCase()), 'span')
  async function onArrival(traceId: string): Promise<TurnDetail | null> {
    await reads.untilScanned([traceId], AbortSignal.timeout(ARRIVAL_MS))
    return reads.turn(traceId)
  }
  return {
    async 'GET /api/turns/{traceId}'({ params }) {
      const traceId = params.traceId.toLowerCase()
      const stored = found((await reads.turn(traceId)) ?? (await onArrival(traceId)), 'turn')
      const detail = { ...stored, spans: asForest(stored.spans) }
      return { ...detail, isReplay: isReplayId(traceId), criticalPath: criticalPath({ ...detail.turn, ...detail }) }
    },
    'GET /api/turns/{traceId}/tool-calls/{callId}': async ({ params: { traceId, callId } }) =>
      found(await reads.toolCall(traceId.toLowerCase(), callId.toLowerCase()), 'tool call'),
    async 'GET /api/matches'({ query: { project, session = '', turn, q, inSpans } }) {
      const turnIds = turn
        ? [turn]
        : found(await sessions.get(session, project), 'session').turns.map(({ turnId }) => turnId)
      const patterns = searchPatterns(q)
      const matches = await reads.matches({ turnIds, patterns, inSpans })
      return { patterns, matches: matches.slice(0, MAX_MATCHES), truncated: matches.length > MAX_MATCHES }
    },
    async 'GET /api/traces/{traceId}/spans/{spanId}'({ params }) {
      const { startNs, endNs, log: _, ...span } = await findSpan(params)
      return { ...span, ...timingOf({ startNs, endNs }) }
    },
    async 'GET /api/traces/{traceId}/spans/{spanId}/content'({ params }) {
      const span = await findSpan(params)
      const { kind, traceId, spanId, parentSpanId } = span
      const retold = await reads.retoldTurn(traceId)
      const [records] = retold ? await reads.spansOfTurns([retold]) : []
      const content = records && contentAmong(records, spanId)
      if (content) return content
      return contentOf(span, kind === 'model' && parentSpanId ? await reads.span(traceId, parentSpanId) : null)
    },
  }
}
