import type { Context, Hono, MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import type { Doorman } from '../../collector/grpc.ts'
import { MEDIA_TYPES } from '../../collector/otlp/reply.ts'
import { RpcStatus } from '../../collector/otlp/schema.ts'
import type { Services } from '../services.ts'
import type { ApiError } from '../types.ts'
import type { Caller } from './caller.ts'
import { keyIn, sessionIn } from './credentials.ts'
import { type Denial, denialOf } from './denial.ts'
import type { Keyring } from './keyring.ts'
import { checkHost, checkOrigin } from './origins.ts'
import { type Need, needOf } from './permissions.ts'
import { viewerServices } from './viewer.ts'

/** All the routes over these services, each behind `first`. */
export type Routes = (services: Services, first: MiddlewareHandler) => Hono

const MIDDLEWARE = ['ALL /*', 'ALL /api/*']

/**
 * Lets a request in, or not. A viewer is handed on to the same routes over narrower services, so that no handler has
 * to remember who is asking.
 */
export function guarded(services: Services, routes: Routes): Hono {
  const { keyring, publicUrl } = services
  const viewerApps = new WeakMap<Caller, Hono>()

  function appOf(viewer: Caller): Hono {
    const app =
      viewerApps.get(viewer) ??
      routes(viewerServices(services, viewer.name ?? ''), (c, next) => {
        c.set('caller', viewer)
        return next()
      })
    viewerApps.set(viewer, app)
    return app
  }

  return routes(services, async (c, next) => {
    // On a network the server has names that it cannot know, and a page under another name has no key.
    if (keyring.exposure === 'loopback') checkHost(c.req, publicUrl())
    checkOrigin(c.req, publicUrl())
    const key = keyIn(c.req.header('authorization'))
    const caller = keyring.identify(key, sessionIn(c))
    const need = needOf(routeOf(c))
    const denial = denialOf(caller, need, key !== undefined)
    if (denial && need === 'ingest') services.intake.noteDenial()
    if (denial) return refuse(c, denial, need)
    if (need === 'viewer' && caller?.role === 'viewer') return appOf(caller).fetch(c.req.raw, c.env)
    c.set('caller', caller)
    return next()
  })
}

/** For gRPC, which no page can speak. */
export function doormanOf(keyring: Pick<Keyring, 'identify'>): Doorman {
  return (authorization) => {
    const key = keyIn(authorization)
    const caller = keyring.identify(key)
    const denial = denialOf(caller, 'ingest', key !== undefined)
    return denial ? { refusal: statusOf(denial) } : { project: caller?.project ?? undefined }
  }
}

/** As the contract writes it. */
export function nameOf({ method, path }: { method: string; path: string }): string {
  return `${method} ${path.replace(/:(\w+)(\{[^}]*\})?/g, '{$1}')}`
}

/** The router itself says which route will answer, so no spelling of a path can be one route here and another there. */
function routeOf(c: Context): string | undefined {
  return matchedRoutes(c)
    .map(nameOf)
    .find((route) => !MIDDLEWARE.includes(route))
}

function statusOf({ code, error, hint }: Denial): { code: number; message: string } {
  return { code, message: `Refused: ${error}. ${hint}` }
}

export function refuse(c: Context, denial: Denial, need: Need): Response {
  const { status, error, hint } = denial
  if (status === 401) c.header('www-authenticate', 'Bearer')
  if (need !== 'ingest') return c.json({ error, hint } satisfies ApiError, status)
  if (!c.req.header('content-type')?.startsWith(MEDIA_TYPES.protobuf)) return c.json(statusOf(denial), status)
  const body = new Uint8Array(RpcStatus.encode(statusOf(denial)).finish())
  return c.body(body, status, { 'content-type': MEDIA_TYPES.protobuf })
}
