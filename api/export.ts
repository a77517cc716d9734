import type { RouteConfig } from '@asteasolutions/zod-to-openapi'
import { Hono } from 'hono'
import { z } from 'zod'
import { encodeRequests } from '../collector/otlp/encode.ts'
import type { Span } from '../store/span.ts'
import type { TurnSelection } from '../store/telemetry.ts'
import { apiError, inProject } from './contract/common.ts'
import { timeRange } from './contract/time-range.ts'
import { RequestError } from './errors.ts'
import { parseQuery } from './mount.ts'
import type { Services } from './services.ts'

const JSON_LINES = 'application/x-ndjson'
/** The Collector's receiver for such files takes lines of up to 1 MiB, unless it is told otherwise. */
const LINE_LENGTH = 300_000
const HINT = 'A time is such as 2026-12-01T09:30:00Z or 2026-12-01, and a stretch such as 24h or 7d.'

export const selectionQuery = timeRange.safeExtend({
  ...inProject,
  session: z.string().optional(),
  turn: z.string().toLowerCase().optional().describe('The id of any of its traces'),
})

export function selectionOf({ last, ...selection }: z.output<typeof selectionQuery>): TurnSelection {
  if (last && selection.to === undefined) selection.from ??= Date.now() - last
  return selection
}

export function exportRoutes({ telemetry }: Services, onError: (error: unknown) => void): Hono {
  return new Hono().get('/api/export', async (c) => {
    const pages = telemetry.export(selectionOf(parseQuery(c, selectionQuery, HINT)))
    const first = await pages.next()
    if (first.done) {
      throw new RequestError(404, 'there is no such turn to export', 'Check the project, the ids and the times.')
    }
    const lines = new ReadableStream<Uint8Array>({
      start: (stream) => stream.enqueue(linesOf(first.value)),
      async pull(stream) {
        // Failing breaks the connection, so that nobody takes a part for the whole.
        const page = await pages.next().catch((error) => {
          onError(error)
          throw error
        })
        if (page.done) stream.close()
        else stream.enqueue(linesOf(page.value))
      },
    })
    return c.body(lines, 200, {
      'content-type': JSON_LINES,
      'content-disposition': 'attachment; filename="traces.jsonl"',
      'transfer-encoding': 'chunked',
      'x-content-type-options': 'nosniff',
    })
  })
}

function linesOf(spans: Span[]): Uint8Array {
  return Buffer.from([...encodeRequests(spans, LINE_LENGTH), ''].join('\n'))
}

export const EXPORT_ROUTE: RouteConfig = {
  method: 'get',
  path: '/api/export',
  tags: ['otlp'],
  summary: 'The spans and log records of the turns that match, as OTLP that imports to the same result',
  request: { query: selectionQuery },
  responses: {
    200: { description: 'One OTLP/JSON export request a line', content: { [JSON_LINES]: {} } },
    default: {
      description: 'What went wrong; 404 if no turn matches',
      content: { 'application/json': { schema: apiError } },
    },
  },
}
