import type { SESSION_ENDPOINTS } from './contract/sessions.ts'
import { toToken } from './contract/token.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function sessionHandlers({ telemetry: { sessions } }: Services): Handlers<typeof SESSION_ENDPOINTS> {
  return {
    'GET /api/sessions': async ({ query }) => {
      const { previous, next, snapshot, ...page } = await sessions.list(query)
      return {
        ...page,
        previous: previous && toToken(previous),
        next: next && toToken(next),
        snapshot: toToken(snapshot),
      }
    },
    'GET /api/session-news': ({ query }) => sessions.news(query, query.since),
    async 'GET /api/session-values'({ query }) {
      const values = await sessions.values({ ...query, limit: query.limit + 1 })
      return { values: values.slice(0, query.limit), truncated: values.length > query.limit }
    },
    'GET /api/sessions/{sessionId}': async ({ params, query }) =>
      found(await sessions.get(params.sessionId, query.project), 'session'),
  }
}
