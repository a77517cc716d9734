import { Hono, type MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { Refusal } from '../agent/refusal.ts'
import { OTLP_PATHS, receiveOverHttp } from '../collector/http.ts'
import { StoreUnavailableError } from '../store/failures.ts'
import { SqlError } from '../store/sql.ts'
import { callerOf } from './access/caller.ts'
import { guarded } from './access/guard.ts'
import { alertHandlers } from './alerts.ts'
import { chatHandlers, chatStream } from './chats.ts'
import { dataFiles, dataHandlers } from './data.ts'
import { datasetFiles, datasetHandlers } from './datasets.ts'
import { demoHandlers } from './demo.ts'
import { RequestError, STORE_IS_DOWN } from './errors.ts'
import { evaluatorHandlers } from './evaluators.ts'
import { experimentHandlers } from './experiments.ts'
import { exportRoutes } from './export.ts'
import { filterHandlers } from './filter.ts'
import { investigatorHandlers } from './investigator.ts'
import { issueHandlers } from './issues.ts'
import { keyHandlers } from './keys.ts'
import { labellingHandlers } from './labelling.ts'
import { mcpRoutes } from './mcp.ts'
import { memoryHandlers } from './memory.ts'
import { metricRoutes } from './metrics.ts'
import { mount } from './mount.ts'
import { overviewHandlers } from './overview.ts'
import { pageRoutes } from './pages.ts'
import { promptHandlers } from './prompts.ts'
import { replayHandlers } from './replays.ts'
import { reportHandlers } from './reports.ts'
import { ruleHandlers } from './rules.ts'
import { serverHandlers } from './server.ts'
import type { Services } from './services.ts'
import { sessionHandlers } from './sessions.ts'
import { sqlHandlers } from './sql.ts'
import { taskHandlers } from './tasks.ts'
import { turnHandlers } from './turns.ts'
import type { ApiError } from './types.ts'

export interface AppOptions {
  version: string
  /** The folder of the built web app. Without it there are no pages. */
  webRoot?: string | undefined
  onError(error: unknown): void
}

const MAX_JSON_BYTES = 1024 * 1024
const STATUS = { invalid: 400, absent: 404, timeout: 408, conflict: 409, busy: 429 } as const

export function createApp(services: Services, options: AppOptions): Hono {
  return guarded(services, (given, first) => createRoutes(given, first, options))
}

function createRoutes(services: Services, first: MiddlewareHandler, { version, webRoot, onError }: AppOptions): Hono {
  const { intake } = services
  const handlers = {
    ...serverHandlers(services, version),
    ...keyHandlers(services),
    ...issueHandlers(services),
    ...sessionHandlers(services),
    ...turnHandlers(services),
    ...overviewHandlers(services),
    ...sqlHandlers(services),
    ...ruleHandlers(services),
    ...alertHandlers(services),
    ...demoHandlers(services),
    ...chatHandlers(services),
    ...memoryHandlers(services),
    ...filterHandlers(services),
    ...investigatorHandlers(services),
    ...reportHandlers(services),
    ...dataHandlers(services),
    ...datasetHandlers(services),
    ...replayHandlers(services),
    ...experimentHandlers(services),
    ...evaluatorHandlers(services),
    ...labellingHandlers(services),
    ...promptHandlers(services),
    ...taskHandlers(services),
  }
  const tooLarge = (): never => {
    throw new RequestError(413, 'the body is over 1 MiB', 'Send a shorter one.')
  }
  const app = new Hono({ strict: false }).use(first)
  for (const [path, signal] of Object.entries(OTLP_PATHS))
    app.all(path, (c) => receiveOverHttp(c.req.raw, intake, { signal, project: callerOf(c)?.project ?? undefined }))
  app
    .post('/api/import', (c) => {
      const signal = c.req.query('signal') === 'logs' ? 'logs' : 'traces'
      return receiveOverHttp(c.req.raw, intake, {
        signal,
        imported: true,
        project: callerOf(c)?.project ?? c.req.query('project'),
      })
    })
    .route('/', datasetFiles(services))
    .use('/api/*', bodyLimit({ maxSize: MAX_JSON_BYTES, onError: tooLarge }))
    .route('/', mount(handlers))
    .route('/', exportRoutes(services, onError))
    .route('/', dataFiles(services))
    .route('/', metricRoutes(services))
    .route('/', chatStream(services))
    .route('/', mcpRoutes(services, version, onError))
    .all('/api/*', (c) => c.notFound())
  if (webRoot) app.route('/', pageRoutes(webRoot))

  return app
    .notFound((c) => {
      const hint = 'Exporters send traces to POST /v1/traces. GET /api/openapi.json lists the other routes.'
      return c.json({ error: `no route ${c.req.method} ${c.req.path}`, hint } satisfies ApiError, 404)
    })
    .onError((error, c) => {
      if (error instanceof RequestError || error instanceof SqlError || error instanceof Refusal) {
        const status = error instanceof RequestError ? error.status : STATUS[error.reason]
        return c.json({ error: error.message, hint: error.hint } satisfies ApiError, status)
      }
      onError(error)
      if (error instanceof StoreUnavailableError) return c.json(STORE_IS_DOWN, 503)
      return c.json({ error: 'the server failed', hint: 'Its log has the cause.' } satisfies ApiError, 500)
    })
}
