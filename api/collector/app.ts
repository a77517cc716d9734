import { type Context, Hono } from 'hono'
import type { Doorman } from '../../collector/grpc.ts'
import { OTLP_PATHS, receiveOverHttp } from '../../collector/http.ts'
import type { Intake } from '../../collector/intake.ts'
import { OtlpRefusal, RPC_CODES } from '../../collector/otlp/reply.ts'
import { StoreUnavailableError } from '../../store/failures.ts'
import { keyIn } from '../access/credentials.ts'
import { denialOf } from '../access/denial.ts'
import { doormanOf, refuse } from '../access/guard.ts'
import { checkHost, checkOrigin } from '../access/origins.ts'
import type { Need } from '../access/permissions.ts'
import { RequestError, STORE_IS_DOWN } from '../errors.ts'
import { ofIngest, sendMetrics } from '../metrics.ts'
import type { ApiError, Health } from '../types.ts'
import type { MainNodeSettings } from './settings.ts'

interface Options {
  intake: Intake
  settings: MainNodeSettings
  pending(): Promise<number>
  onError(error: unknown): void
}

/** The routes of an ingest node: OTLP, its health and its metrics. */
export function createCollectorApp({ intake, settings, pending, onError }: Options): { app: Hono; doorman: Doorman } {
  function withCaller(
    c: Context,
    need: Need,
    answer: (project: string | undefined) => Response | Promise<Response>,
  ): Response | Promise<Response> {
    const key = keyIn(c.req.header('authorization'))
    const caller = settings.identify(key)
    // Where no key is asked for, nobody has a name.
    const denial = caller?.name === null ? undefined : denialOf(caller, need, key !== undefined)
    if (denial && need === 'ingest') intake.noteDenial()
    return denial ? refuse(c, denial, need) : answer(caller?.project ?? undefined)
  }

  const app = new Hono({ strict: false }).use((c, next) => {
    const publicUrl = settings.current().publicUrl
    if (!settings.isExposed) checkHost(c.req, publicUrl)
    checkOrigin(c.req, publicUrl)
    return next()
  })
  for (const [path, signal] of Object.entries(OTLP_PATHS))
    app.all(path, (c) => withCaller(c, 'ingest', (project) => receiveOverHttp(c.req.raw, intake, { signal, project })))
  app
    .get('/api/health', async (c) => c.json({ status: 'ok', pendingTurns: await pending() } satisfies Health))
    .get('/metrics', (c) => withCaller(c, 'viewer', () => sendMetrics(c, ofIngest(intake))))
    .notFound((c) => {
      const hint = 'This is a collector, which only takes OTLP. The pages and the API are on the main node.'
      return c.json({ error: `no route ${c.req.method} ${c.req.path}`, hint } satisfies ApiError, 404)
    })
    .onError((error, c) => {
      if (error instanceof RequestError)
        return c.json({ error: error.message, hint: error.hint } satisfies ApiError, error.status)
      c.header('retry-after', '1')
      if (error instanceof OtlpRefusal)
        return c.json({ error: error.message, hint: 'Its log has the cause.' } satisfies ApiError, 503)
      onError(error)
      return c.json(STORE_IS_DOWN, error instanceof StoreUnavailableError ? 503 : 500)
    })

  const checkKey = doormanOf(settings)
  const doorman: Doorman = (authorization) => {
    try {
      return checkKey(authorization)
    } catch (error) {
      return { refusal: { code: RPC_CODES[503], message: (error as Error).message } }
    }
  }
  return { app, doorman }
}
