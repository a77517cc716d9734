import { Hono } from 'hono'
import { z } from 'zod'
import { timingOf } from '../store/span.ts'
import type { Reads } from '../store/telemetry.ts'
import { found, parse } from './errors.ts'
import type { SpanDetail } from './types.ts'

const sessionQuery = z.object({
  project: z.string().optional(),
  withOtherTraces: z.stringbool().default(false),
  limit: z.coerce.number().int().min(1).max(200).default(50),
  offset: z.coerce.number().int().min(0).default(0),
})

export function traceRoutes(reads: Reads): Hono {
  return new Hono()
    .get('/projects', async (c) => c.json(await reads.projects()))
    .get('/sessions', async (c) => {
      const query = parse(sessionQuery, c.req.query(), 'Try /api/sessions?project=NAME&limit=50&offset=0')
      return c.json(await reads.sessions(query))
    })
    .get('/sessions/:id{.+}', async (c) =>
      c.json(found(await reads.session(c.req.param('id'), c.req.query('project')), 'session')),
    )
    .get('/turns/:id', async (c) => c.json(found(await reads.turn(c.req.param('id').toLowerCase()), 'turn')))
    .get('/traces/:traceId/spans/:spanId', async (c) => {
      const { traceId, spanId } = c.req.param()
      const { startNs, endNs, ...span } = found(await reads.span(traceId.toLowerCase(), spanId.toLowerCase()), 'span')
      return c.json({ ...span, ...timingOf({ startNs, endNs }) } satisfies SpanDetail)
    })
}
