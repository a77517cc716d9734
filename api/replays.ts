import type { REPLAY_ENDPOINTS } from './contract/replays.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function replayHandlers({ evals: { replays } }: Services): Handlers<typeof REPLAY_ENDPOINTS> {
  return {
    'GET /api/turns/{traceId}/cases': async ({ params }) => ({ cases: await replays.casesOf(params.traceId) }),
    'GET /api/replays': async () => ({ replays: replays.list() }),
    'POST /api/replays': async ({ body }) => replays.begin(await replays.plan(body), body.target),
    'GET /api/replays/{replayId}': ({ params }) => replays.get(params.replayId.toLowerCase()),
    'PUT /api/replays/{replayId}': async ({ params, body }) =>
      replays.report(await replays.plan(body), params.replayId.toLowerCase(), body.run),
    'POST /api/replays/{replayId}/cancel': ({ params }) => replays.cancel(params.replayId.toLowerCase()),
  }
}
