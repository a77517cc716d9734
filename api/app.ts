import { Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { z } from 'zod'
import { receiveOverHttp } from '../collector/http.ts'
import { SqlError } from '../store/sql.ts'
import { parseBody, RequestError } from './errors.ts'
import { issueRoutes } from './issues.ts'
import { pageRoutes } from './pages.ts'
import { ruleRoutes } from './rules.ts'
import type { Services } from './services.ts'
import { traceRoutes } from './traces.ts'
import type { ApiError, Health } from './types.ts'

export interface AppOptions {
  /** The folder of the built web app. Without it there are no pages. */
  webRoot?: string | undefined
  onError(error: unknown): void
}

const MAX_JSON_BYTES = 1024 * 1024
const SQL_STATUS = { invalid: 400, timeout: 408, busy: 429 } as const

export function createApp(services: Services, { webRoot, onError }: AppOptions): Hono {
  const { telemetry, intake, engine } = services
  const tooLarge = (): never => {
    throw new RequestError(413, 'the body is over 1 MiB', 'Send a shorter one.')
  }
  const app = new Hono({ strict: false })
    .all('/v1/traces', (c) => receiveOverHttp(c.req.raw, intake))
    .post('/api/import', (c) => receiveOverHttp(c.req.raw, intake, { imported: true, project: c.req.query('project') }))
    .use('/api/*', bodyLimit({ maxSize: MAX_JSON_BYTES, onError: tooLarge }))
    .get('/api/health', async (c) => c.json({ status: 'ok', pendingTurns: await engine.pending() } satisfies Health))
    .post('/api/sql', async (c) => {
      const { sql } = await parseBody(c, z.object({ sql: z.string() }), '{"sql": "SELECT * FROM turns LIMIT 10"}')
      return c.json(await telemetry.sql.run(sql))
    })
    .route('/api', traceRoutes(telemetry.reads))
    .route('/api', issueRoutes(services))
    .route('/api', ruleRoutes(services))
    .all('/api/*', (c) => c.notFound())
  if (webRoot) app.route('/', pageRoutes(webRoot))

  return app
    .notFound((c) => {
      const hint = 'Exporters send traces to POST /v1/traces. The other routes are listed in docs/api.md.'
      return c.json({ error: `no route ${c.req.method} ${c.req.path}`, hint } satisfies ApiError, 404)
    })
    .onError((error, c) => {
      if (error instanceof RequestError || error instanceof SqlError) {
        const status = error instanceof SqlError ? SQL_STATUS[error.reason] : error.status
        return c.json({ error: error.message, hint: error.hint } satisfies ApiError, status)
      }
      onError(error)
      return c.json({ error: 'the server failed', hint: 'Its log has the cause.' } satisfies ApiError, 500)
    })
}
