import type { RouteConfig } from '@asteasolutions/zod-to-openapi'
import { Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { z } from 'zod'
import { describeCheck } from '../evals/checks/words.ts'
import { LIMITS, MIB } from '../evals/datasets/limits.ts'
import { writeLines } from '../evals/datasets/lines.ts'
import { atVersion, changed, type DATASET_ENDPOINTS, importQuery } from './contract/datasets.ts'
import type { Handlers } from './endpoint.ts'
import { RequestError } from './errors.ts'
import { parseQuery } from './mount.ts'
import type { Services } from './services.ts'

export function datasetHandlers({ evals: { datasets, tasks } }: Services): Handlers<typeof DATASET_ENDPOINTS> {
  return {
    'GET /api/datasets': async () => ({ datasets: datasets.list() }),
    'POST /api/datasets': ({ body }) => datasets.create(body.name, body.description),
    'GET /api/datasets/{name}': async ({ params: { name } }) => ({
      dataset: datasets.get(name),
      synthesis: datasets.latestSynthesis(name),
    }),
    'PUT /api/datasets/{name}': ({ params, body }) => datasets.describe(params.name, body.description),
    async 'DELETE /api/datasets/{name}'({ params: { name } }) {
      const synthesis = datasets.latestSynthesis(name)
      if (synthesis) await tasks.cancel(synthesis.taskId)
      await datasets.remove(name)
      return {}
    },
    'GET /api/datasets/{name}/cases': ({ params, query }) => datasets.page(params.name, query),
    'POST /api/datasets/{name}/cases': ({ params, body }) => datasets.add(params.name, body),
    async 'GET /api/datasets/{name}/cases/{caseId}'({ params, query }) {
      const one = await datasets.readCase(params.name, params.caseId, query.version)
      return { case: one, expects: one.expect.map(describeCheck) }
    },
    'PUT /api/datasets/{name}/cases/{caseId}': ({ params, body }) =>
      datasets.editCase(params.name, params.caseId, body),
    'POST /api/datasets/{name}/write': ({ params, body }) => datasets.write(params.name, body),
    'PUT /api/datasets/{name}/expectations': ({ params, body }) =>
      datasets.setExpectations(params.name, body.ids, body.expect),
    'POST /api/datasets/{name}/remove': ({ params, body }) => datasets.removeCases(params.name, body.ids),
    'GET /api/datasets/{name}/versions': async ({ params }) => ({ versions: await datasets.versions(params.name) }),
    'GET /api/datasets/{name}/changes': ({ params, query }) => datasets.differences(params.name, query.version, query),
    'POST /api/datasets/{name}/restore': ({ params, body }) => datasets.restore(params.name, body.version),
    'PUT /api/datasets/{name}/collecting/{issueId}': ({ params, body }) =>
      datasets.collect(params.name, params.issueId, body.max),
    'DELETE /api/datasets/{name}/collecting/{issueId}': ({ params }) =>
      datasets.stopCollecting(params.name, params.issueId),
    'POST /api/datasets/{name}/synthesise': ({ params, body }) => datasets.synthesise(params.name, body),
  }
}

const JSON_LINES = 'application/jsonl'

/** Their bodies are files: not JSON, and not held to its limit. */
export function datasetFiles({ evals: { datasets } }: Services): Hono {
  const limit = bodyLimit({
    maxSize: LIMITS.fileBytes,
    onError() {
      throw new RequestError(413, `the file is over ${LIMITS.fileBytes / MIB} MiB`, 'Split it between datasets.')
    },
  })
  return new Hono()
    .get('/api/datasets/:name/export', async (c) => {
      const { version } = parseQuery(c, atVersion)
      const { name, cases } = await datasets.read(c.req.param('name'), version)
      return c.body(writeLines(cases), 200, {
        'content-type': `${JSON_LINES}; charset=utf-8`,
        'content-disposition': `attachment; filename="${name}.jsonl"`,
        'x-content-type-options': 'nosniff',
      })
    })
    .post('/api/datasets/:name/import', limit, async (c) => {
      const { mode, note } = parseQuery(c, importQuery)
      const file = new Uint8Array(await c.req.arrayBuffer())
      return c.json(await datasets.importFile(c.req.param('name'), file, mode, note))
    })
}

const params = z.object({ name: z.string() })

export const DATASET_FILE_ROUTES: RouteConfig[] = [
  {
    method: 'get',
    path: '/api/datasets/{name}/export',
    tags: ['datasets'],
    summary: 'Its cases as JSON Lines',
    request: { params, query: atVersion },
    responses: { 200: { description: 'One case a line, in the order of the ids', content: { [JSON_LINES]: {} } } },
  },
  {
    method: 'post',
    path: '/api/datasets/{name}/import',
    tags: ['datasets'],
    summary: 'Imports all of a file or none of it. It makes the dataset if there is none',
    request: { params, query: importQuery, body: { required: true, content: { [JSON_LINES]: {} } } },
    responses: { 200: { description: 'Done', content: { 'application/json': { schema: changed } } } },
  },
]
