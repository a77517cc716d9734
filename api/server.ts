import type { SERVER_ENDPOINTS } from './contract/server.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function serverHandlers({ telemetry, engine }: Services, version: string): Handlers<typeof SERVER_ENDPOINTS> {
  return {
    'GET /api/health': async () => ({ status: 'ok', pendingTurns: await engine.pending() }),
    'GET /api/projects': () => telemetry.reads.projects(),
    // Loaded here, since few ever ask for it.
    'GET /api/openapi.json': async () => (await import('./openapi.ts')).describeApi(version),
  }
}
