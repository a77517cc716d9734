import { timingOf } from '../store/span.ts'
import type { TURN_ENDPOINTS } from './contract/turns.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function turnHandlers({ telemetry: { reads } }: Services): Handlers<typeof TURN_ENDPOINTS> {
  return {
    'GET /api/turns/{traceId}': async ({ params }) => found(await reads.turn(params.traceId.toLowerCase()), 'turn'),
    async 'GET /api/traces/{traceId}/spans/{spanId}'({ params: { traceId, spanId } }) {
      const { startNs, endNs, ...span } = found(await reads.span(traceId.toLowerCase(), spanId.toLowerCase()), 'span')
      return { ...span, ...timingOf({ startNs, endNs }) }
    },
  }
}
