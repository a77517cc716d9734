import { Readable } from 'node:stream'
import type { RouteConfig } from '@asteasolutions/zod-to-openapi'
import { Hono } from 'hono'
import { z } from 'zod'
import { Refusal } from '../agent/refusal.ts'
import type { Subject } from '../store/erasure.ts'
import type { TurnSelection } from '../store/telemetry.ts'
import { VIEW_NOTES } from '../store/view-notes.ts'
import { apiError } from './contract/common.ts'
import type { DATA_ENDPOINTS } from './contract/data.ts'
import type { Handlers } from './endpoint.ts'
import { RequestError } from './errors.ts'
import { selectionOf, selectionQuery } from './export.ts'
import { parseQuery } from './mount.ts'
import type { Services } from './services.ts'

type Answer<Route extends keyof typeof DATA_ENDPOINTS> = z.output<(typeof DATA_ENDPOINTS)[Route]['answer']>

/** The care of the data folder. No caller ever names a path in it. */
export interface DataCare {
  preview(subject: Subject): Promise<Answer<'POST /api/deletions/preview'>>
  erase(subject: Subject): Promise<Omit<Answer<'POST /api/deletions'>, 'compacted'>>
  compact(): Promise<Answer<'POST /api/compact'>>
  /** A tar archive. */
  backup(): Promise<Readable>
  parquet(view: string, selection: TurnSelection): Promise<Readable>
}

const TAR = 'application/x-tar'
const PARQUET = 'application/vnd.apache.parquet'

export function dataHandlers({ data }: Services): Handlers<typeof DATA_ENDPOINTS> {
  return {
    'POST /api/deletions/preview': async ({ body }) => data.preview(checked(body)),
    'POST /api/deletions': async ({ body: { compact, ...subject } }) => ({
      ...(await data.erase(checked(subject))),
      compacted: compact ? await data.compact().catch(asUnfinished) : null,
    }),
    'POST /api/compact': () => data.compact(),
  }
}

function asUnfinished(error: unknown): never {
  if (!(error instanceof Refusal)) throw error
  throw new Refusal(error.reason, `it is deleted, but its bytes are still in the files: ${error.message}`, error.hint)
}

function checked(subject: Subject): Subject {
  if (subject.kind !== 'project' || subject.project === undefined) return subject
  throw new RequestError(400, 'a project is named by its id alone', 'Leave "project" out.')
}

const parquetQuery = selectionQuery.safeExtend({ view: z.enum(Object.keys(VIEW_NOTES)) })

export function dataFiles({ data }: Services): Hono {
  return new Hono()
    .post('/api/backup', async (c) => download(c.req.raw, await data.backup(), TAR, 'tracehound-backup.tar'))
    .get('/api/export/parquet', async (c) => {
      const { view, ...query } = parseQuery(c, parquetQuery, 'Name a view, such as ?view=turns&last=7d.')
      return download(c.req.raw, await data.parquet(view, selectionOf(query)), PARQUET, `${view}.parquet`)
    })
}

/** The file behind it is deleted when the stream closes, so it must close also if nobody reads it. */
function download({ signal, method }: Request, file: Readable, type: string, name: string): Response {
  const headers = {
    'content-type': type,
    'content-disposition': `attachment; filename="${name}"`,
    'transfer-encoding': 'chunked',
  }
  if (signal.aborted || method === 'HEAD') {
    file.destroy()
    return new Response(null, { headers })
  }
  return new Response(Readable.toWeb(file) as ReadableStream, { headers })
}

const failure = { description: 'What went wrong', content: { 'application/json': { schema: apiError } } }

export const DATA_FILE_ROUTES: RouteConfig[] = [
  {
    method: 'post',
    path: '/api/backup',
    tags: ['backup'],
    summary: 'A copy of the data folder as it is now, for `tracehound restore`',
    responses: { 200: { description: 'A tar archive', content: { [TAR]: {} } }, default: failure },
  },
  {
    method: 'get',
    path: '/api/export/parquet',
    tags: ['export'],
    summary: "A view's rows for the turns that match",
    request: { query: parquetQuery },
    responses: { 200: { description: 'A Parquet file', content: { [PARQUET]: {} } }, default: failure },
  },
]
