import { type Context, Hono } from 'hono'
import type { z } from 'zod'
import { ENDPOINTS } from './contract/index.ts'
import { type Endpoint, type Handlers, splitRoute } from './endpoint.ts'
import { parse, RequestError } from './errors.ts'
import { userOf } from './user.ts'

const GENERAL_HINT = 'GET /api/openapi.json says what each route takes.'

/** Serves every endpoint of the contract. A handler only ever sees a request that has passed its checks. */
export function mount(handlers: Handlers<typeof ENDPOINTS>): Hono {
  const app = new Hono()
  for (const [route, { query, body, hint = GENERAL_HINT }] of Object.entries<Endpoint>(ENDPOINTS)) {
    const { method, path } = splitRoute(route)
    const handle = handlers[route as keyof typeof handlers] as (request: object) => Promise<object>
    app.on(method, toPattern(path), async (c) =>
      c.json(
        await handle({
          params: c.req.param(),
          query: query && parseQuery(c, query, hint),
          body: body && (await parseBody(c, body, hint)),
          user: userOf(c),
          http: c,
          signal: c.req.raw.signal,
        }),
      ),
    )
  }
  return app
}

/** A session's id is the sender's own text, and not everyone escapes the slashes in it. */
function toPattern(path: string): string {
  return path.replace(/\{(\w+)\}/g, (_, name: string) => (name === 'sessionId' ? `:${name}{.+}` : `:${name}`))
}

/** `?project=` is what a form or a script sends for "any project". */
function withoutBlanks(query: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''))
}

/** A misspelt key would otherwise widen a filter unnoticed. */
export function parseQuery<Schema extends z.ZodObject>(
  c: Context,
  schema: Schema,
  hint = GENERAL_HINT,
): z.output<Schema> {
  const given = withoutBlanks(c.req.query())
  const known = Object.keys(schema.shape)
  const unknown = Object.keys(given).filter((key) => !known.includes(key))
  if (unknown.length === 0) return parse(schema, given, hint) as z.output<Schema>
  throw new RequestError(400, `unknown in the query: ${unknown.join(', ')}. The keys are ${known.join(', ')}`, hint)
}

async function parseBody(c: Context, schema: z.ZodType, hint: string): Promise<unknown> {
  const body = await c.req.json().catch(() => {
    throw new RequestError(400, 'the body is not valid JSON', hint)
  })
  return parse(schema, body, hint)
}
