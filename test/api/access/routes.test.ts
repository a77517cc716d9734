import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createApp } from '../../../api/app.ts'
import { bearer, requestFor, routesOf, webRoot, wireInMemory } from './support.ts'

// Written out apart from the product's table. What is in none of these must be for admins.
const OPEN = /^(GET \/(\*|assets\/\*|api\/health|api\/me)?|POST \/api\/sign-(in|out))$/
const INGEST = /^(ALL .*\/v1\/\w+|POST \/api\/import)$/
const VIEWER = [
  /^GET \/api\/(openapi\.json|projects|demo|overview|coverage|export|matches|assistant|watches)$/,
  /^GET \/api\/(issues|sessions?|traces|rules?|investigator|evaluators|prompts|datasets|experiments|replays)\b/,
  /^GET \/api\/turns\/\{traceId\}(\/tool-calls\/\{callId\}|\/scores)?$/,
  /^\w+ \/api\/(filter|sql|sql\/schema|memory|rules\/test|findings\/\{findingId\}\/mark)$/,
  /^\w+ \/api\/chats(?!.*approvals)/,
  /^\w+ \/api\/evaluators\/\{name\}\/(queue|labels\/\{turnId\})$/,
  /^(ALL \/mcp|GET \/metrics)$/,
]

let tracehound
let app
const keys = {}
beforeAll(async () => {
  tracehound = await wireInMemory()
  const demo = { ...tracehound.demo, load() {} }
  app = createApp({ ...tracehound, demo }, { version: 'test', webRoot, onError() {} })
  for (const role of ['ingest', 'viewer', 'admin'])
    keys[role] = await tracehound.keyring.create({ name: role, role, project: null })
})
afterAll(() => tracehound.close())

async function statusOf(on, route: string, headers = {}, host = 'localhost:4318') {
  const [method, path] = requestFor(route)
  const response = await on.request(`http://${host}${path}`, { method, headers })
  await response.body?.cancel()
  return response.status
}

test.each([undefined, 'wrong', 'ingest', 'viewer', 'admin'])('every route, for the key: %s', async (role) => {
  const routes = routesOf(app).filter((route) => route !== 'DELETE /api/keys' || role !== 'admin')
  expect(routes.length).toBeGreaterThan(130)
  const [seen, expected] = [{}, {}]
  for (const route of routes) {
    const status = await statusOf(app, route, bearer(keys[role] ?? role))
    seen[route] = [401, 403].includes(status) ? status : 'let in'
    const isAllowed =
      OPEN.test(route) ||
      role === 'admin' ||
      (role === 'ingest' && INGEST.test(route)) ||
      (role === 'viewer' && VIEWER.some((pattern) => pattern.test(route)))
    expected[route] = isAllowed ? 'let in' : role in keys ? 403 : 401
  }
  expect(seen).toEqual(expected)
})

test('a route that nobody has listed is for admins, however its path is spelt', async () => {
  const more = createApp(tracehound, { version: 'test', onError() {} }).get('/new', (c) => c.text('secret'))
  for (const route of ['GET /new', 'HEAD /new', 'GET /new/', 'GET /n%65w', 'GET /api/%6Beys', 'GET /api/keys/']) {
    const statuses = []
    for (const role of ['nobody', 'viewer', 'admin']) statuses.push(await statusOf(more, route, bearer(keys[role])))
    expect([route, ...statuses]).toEqual([route, 401, 403, 200])
  }
})

describe('with no keys, on loopback', () => {
  let open
  beforeAll(async () => {
    open = await wireInMemory({ publicUrl: 'https://traces.example.com' })
  })
  afterAll(() => open.close())

  test.each([
    ['a name that was pointed here', { origin: 'http://evil.example:4318' }, 'evil.example:4318'],
    ['such a name, in a plain GET', {}, 'localhost.evil.example:4318'],
    ['another site', { origin: 'https://evil.example' }, undefined],
    ['another port', { origin: 'http://localhost:3000' }, undefined],
    ['a sandboxed frame', { origin: 'null' }, undefined],
    ['an image or a script', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' }, undefined],
  ])('every route refuses %s', async (_, headers, host) => {
    for (const route of routesOf(open.app))
      expect([route, await statusOf(open.app, route, headers, host)]).toEqual([route, 403])
  })

  test.each([
    ['127.0.0.1:4318', {}],
    ['[::1]:4318', { origin: 'http://[::1]:4318' }],
    ['host.docker.internal:4318', { authorization: 'Basic cGs6c2s=' }],
    ['traces.example.com', { origin: 'https://traces.example.com' }],
    ['127.0.0.1:4318', { origin: 'https://traces.example.com' }],
    ['localhost:4318', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }],
  ])('%s is let in with %o', async (host, headers) => {
    expect(await statusOf(open.app, 'GET /api/projects', headers, host)).toBe(200)
  })
})

test('on a network any name will do, but no other origin', async () => {
  tracehound.keyring.exposure = 'network'
  onTestFinished(() => void Object.assign(tracehound.keyring, { exposure: 'loopback' }))
  const headers = bearer(keys.admin)
  expect(await statusOf(app, 'GET /api/projects', headers, 'traces.corp')).toBe(200)
  expect(await statusOf(app, 'GET /api/projects', { ...headers, origin: 'http://x.corp' }, 'traces.corp')).toBe(403)
})

test("an eval's brief server on a network takes traces from anyone, and tells them nothing", async () => {
  const brief = await wireInMemory()
  onTestFinished(brief.close)
  brief.keyring.exposure = 'network-briefly'
  expect(await statusOf(brief.app, 'POST /v1/traces')).toBe(415)
  expect(await statusOf(brief.app, 'GET /api/projects')).toBe(403)
})

describe('a session', () => {
  const signIn = (key, headers = {}, url = 'http://localhost') =>
    app.request(`${url}/api/sign-in`, { method: 'POST', headers, body: JSON.stringify({ key }) })
  const cookieOf = async (key) => ({ cookie: (await signIn(key)).headers.get('set-cookie').split(';')[0] })

  test('has a cookie that no script or other site gets, and that is not the key', async () => {
    const cookie = (await signIn(keys.viewer)).headers.get('set-cookie')
    expect(cookie).toMatch(/; HttpOnly; SameSite=Strict$/)
    expect(cookie).not.toContain(keys.viewer)
    for (const headers of [{ origin: 'https://localhost' }, { 'x-forwarded-proto': 'https' }])
      expect((await signIn(keys.viewer, headers)).headers.get('set-cookie')).toContain('; Secure')
  })

  test("is not had for a wrong key, an ingest key or the server's own", async () => {
    const tried = ['wrong', '', keys.ingest, tracehound.keyring.ownKey].map(async (key) => (await signIn(key)).status)
    expect(await Promise.all(tried)).toEqual([401, 401, 403, 401])
  })

  test('ends at sign-out, after 30 days, and with its key, also if the name is given again', async () => {
    const leaver = { name: 'leaver', role: 'viewer', project: null }
    const key = await tracehound.keyring.create(leaver)
    const [first, second] = [await cookieOf(key), await cookieOf(key)]
    await statusOf(app, 'POST /api/sign-out', first)
    expect(await statusOf(app, 'GET /api/projects', first)).toBe(401)
    expect(await statusOf(app, 'GET /api/projects', second)).toBe(200)
    expect(await statusOf(app, 'GET /api/keys', second)).toBe(403)

    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31 * 86_400_000)
    expect(await statusOf(app, 'GET /api/projects', second).finally(() => later.mockRestore())).toBe(401)

    await tracehound.keyring.revoke('leaver')
    await tracehound.keyring.create(leaver)
    expect(await statusOf(app, 'GET /api/projects', second)).toBe(401)
    expect(await statusOf(app, 'GET /api/projects', bearer(key))).toBe(401)
  })
})
