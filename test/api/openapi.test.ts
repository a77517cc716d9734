import { readFileSync } from 'node:fs'
import { Validator } from '@seriousme/openapi-schema-validator'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ENDPOINTS } from '../../api/contract/index.ts'
import { startTestServer } from '../support/server.ts'

const OTHER_ROUTES = [
  'POST /api/import',
  'GET /api/export',
  'GET /api/export/parquet',
  'POST /api/backup',
  'POST /v1/traces',
  'POST /v1/logs',
  'POST /v1/metrics',
  'POST /api/public/otel/v1/traces',
  'GET /api/datasets/{name}/export',
  'POST /api/datasets/{name}/import',
  'GET /api/chats/{chatId}/events',
]

let server
let document
beforeAll(async () => {
  server = await startTestServer()
  document = await server.get('/api/openapi.json')
})
afterAll(() => server.close())

test('the description is valid OpenAPI 3.1', async () => {
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true })
})

test('it has every route, and each of them is served', async () => {
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  )
  expect(described.sort()).toEqual([...Object.keys(ENDPOINTS), ...OTHER_ROUTES].sort())
  for (const route of described.filter((name) => name.startsWith('GET'))) {
    const { status, body } = await server.request('GET', route.slice(4).replace(/\{\w+\}/g, 'abc'))
    expect([route, status < 500, body.error?.startsWith('no route') ?? false]).toEqual([route, true, false])
  }
})

test('it gives the limits that the server enforces', async () => {
  const { schema } = document.paths['/api/coverage'].get.parameters.find(({ name }) => name === 'days')
  expect(schema).toMatchObject({ type: 'integer', minimum: 1, default: 7 })
  expect((await server.request('GET', `/api/coverage?days=${schema.maximum}`)).status).toBe(200)
  expect((await server.request('GET', `/api/coverage?days=${schema.maximum + 1}`)).status).toBe(400)
})

test('a blank value in a query means that none was given', async () => {
  expect((await server.request('GET', '/api/issues?project=&state=')).status).toBe(200)
})

test('docs/api.md lists the routes that there are, and no others', () => {
  const manual = readFileSync(new URL('../../docs/api.md', import.meta.url), 'utf8')
  const listed = [...manual.matchAll(/`((?:GET|PUT|POST|DELETE) \/[^`]+)`/g)].map(([, route]) => route)
  expect([...new Set(listed)].sort()).toEqual([...Object.keys(ENDPOINTS), ...OTHER_ROUTES, 'GET /metrics'].sort())
})

test('a route that takes no query ignores one', async () => {
  expect((await server.request('GET', '/api/health?probe=1')).status).toBe(200)
  expect((await server.request('POST', '/api/sql?probe=1', { sql: 'SELECT 1' })).status).toBe(200)
})
