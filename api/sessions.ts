import type { SESSION_ENDPOINTS } from './contract/sessions.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function sessionHandlers({ telemetry: { sessions } }: Services): Handlers<typeof SESSION_ENDPOINTS> {
  return {
    'GET /api/sessions': ({ query }) => sessions.list(query),
    'GET /api/sessions/{sessionId}': async ({ params, query }) =>
      found(await sessions.get(params.sessionId, query.project), 'session'),
  }
}
