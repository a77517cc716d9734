import { contentOf } from '../collector/assembly/content.ts'
import { asForest } from '../collector/assembly/parents.ts'
import { criticalPath } from '../rules/critical-path.ts'
import { type Span, timingOf } from '../store/span.ts'
import { searchPatterns } from '../store/text-search.ts'
import type { TURN_ENDPOINTS } from './contract/turns.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function turnHandlers({ telemetry: { reads } }: Services): Handlers<typeof TURN_ENDPOINTS> {
  const findSpan = async ({ traceId, spanId }: Pick<Span, 'traceId' | 'spanId'>): Promise<Span> =>
    found(await reads.span(traceId.toLowerCase(), spanId.toLowerCase()), 'span')
  return {
    async 'GET /api/turns/{traceId}'({ params }) {
      const stored = found(await reads.turn(params.traceId.toLowerCase()), 'turn')
      const detail = { ...stored, spans: asForest(stored.spans) }
      return { ...detail, criticalPath: criticalPath({ ...detail.turn, ...detail }) }
    },
    'GET /api/turns/{traceId}/tool-calls/{callId}': async ({ params: { traceId, callId } }) =>
      found(await reads.toolCall(traceId.toLowerCase(), callId.toLowerCase()), 'tool call'),
    async 'GET /api/matches'({ query }) {
      const patterns = searchPatterns(query.q)
      return { patterns, matches: await reads.matches(query.turns, patterns) }
    },
    async 'GET /api/traces/{traceId}/spans/{spanId}'({ params }) {
      const { startNs, endNs, ...span } = await findSpan(params)
      return { ...span, ...timingOf({ startNs, endNs }) }
    },
    async 'GET /api/traces/{traceId}/spans/{spanId}/content'({ params }) {
      const span = await findSpan(params)
      const { kind, traceId, parentSpanId } = span
      return contentOf(span, kind === 'model' && parentSpanId ? await reads.span(traceId, parentSpanId) : null)
    },
  }
}
