import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as grpc from '@grpc/grpc-js'
import { pino } from 'pino'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { callApi, withClient } from '../../../cli/client.ts'
import { parseConfig } from '../../../cli/config.ts'
import { startServer } from '../../../cli/server.ts'
import { RpcStatus } from '../../../collector/otlp/schema.ts'
import { pathOf, tracehound } from '../../support/process.ts'
import { scratchFolder, startTestServer } from '../../support/server.ts'
import { agentTurn, request, say, traceIdOf } from '../../support/traces.ts'
import { bearer, holderOf } from './support.ts'

let [server, admin, shop] = []
beforeAll(async () => {
  server = await startTestServer()
  admin = await holderOf(server.url).make('admin', 'admin')
  shop = await admin.make('shop-agent', 'ingest', 'shöp')
})
afterAll(() => server.close())

const turn = (trace) => request(agentTurn([say('Hi.')], { trace }), { 'service.name': 'claimed' })
const projectOf = async (trace) => (await admin.get(`/api/turns/${traceIdOf(trace)}`)).turn.project
const basic = (pair) => ({ authorization: `Basic ${btoa(pair)}` })

test('all that a key for one project sends goes there, whatever it claims', async () => {
  await server.send(turn(1), { ...bearer(shop.key), 'x-tracehound-project': 'tracehound' })
  await server.send(turn(2), bearer(shop.key), '/api/import?project=other')
  await server.send(turn(3), basic(`pk-any:${shop.key}`), '/api/public/otel/v1/traces')
  await server.send(turn(4), bearer((await admin.make('any', 'ingest')).key))
  expect(await Promise.all([1, 2, 3, 4].map(projectOf))).toEqual(['shöp', 'shöp', 'shöp', 'claimed'])
})

test('an exporter is refused in its own encoding', async () => {
  const response = await server.post(new Uint8Array(), { 'content-type': 'application/x-protobuf' })
  expect(response.status).toBe(401)
  const status = RpcStatus.decode(new Uint8Array(await response.arrayBuffer()))
  expect(status).toMatchObject({ code: 16, message: expect.stringContaining('tracehound keys create') })
})

test('gRPC takes the same keys', async () => {
  const client = new grpc.Client(new URL(server.grpcUrl).host, grpc.credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
  })
  onTestFinished(() => client.close())
  // Field by field: a request with one span, which has only its ids and a name.
  const field = (number, bytes) => Buffer.concat([Buffer.from([number * 8 + 2, bytes.length]), bytes])
  const span = [field(1, Buffer.from(traceIdOf(5), 'hex')), field(2, Buffer.alloc(8, 1)), field(5, Buffer.from('x'))]
  const times = [0x39, 0x41].map((tag) => Buffer.from([tag, 0, 0, 0, 0, 0, 0, 0, 0x18]))
  const body = field(1, field(2, field(2, Buffer.concat([...span, ...times]))))
  const asIs = (bytes) => bytes
  const send = (key) =>
    new Promise((resolve) => {
      const metadata = grpc.Metadata.fromHttp2Headers({ ...bearer(key), 'x-tracehound-project': 'other' })
      const path = '/opentelemetry.proto.collector.trace.v1.TraceService/Export'
      client.makeUnaryRequest(path, asIs, asIs, body, metadata, (error) => resolve(grpc.status[error?.code ?? 0]))
    })
  const viewer = await admin.make('reader', 'viewer')
  expect(await Promise.all([undefined, 'wrong', viewer.key].map(send))).toEqual([
    'UNAUTHENTICATED',
    'UNAUTHENTICATED',
    'PERMISSION_DENIED',
  ])
  expect(await send(shop.key)).toBe('OK')
  expect(await projectOf(5)).toBe('shöp')
})

test.each([
  [{ name: 'admin', role: 'viewer' }, 409],
  [{ name: '../x', role: 'viewer' }, 400],
  [{ name: 'x', role: 'viewer', project: 'shop' }, 400],
  [{ name: 'x', role: 'ingest', project: 'tracehound' }, 400],
])('the key %o is refused', async (key, status) => {
  expect((await admin.send('POST', '/api/keys', key)).status).toBe(status)
})

test('no key is in the data folder or the list, but the running server leaves its own for its account', async () => {
  const files = readdirSync(server.data).filter((name) => statSync(join(server.data, name)).isFile())
  // What is new is in a database's log. Closing the database's own file here would give up the lock on it.
  const held = files
    .filter((name) => !name.endsWith('.duckdb'))
    .map((name) => readFileSync(join(server.data, name), 'latin1'))
  expect(held.join()).toContain('shop-agent')
  expect(held.join() + (await admin.send('GET', '/api/keys')).text).not.toContain(admin.key.slice(3))
  expect(statSync(join(server.data, 'server-key')).mode & 0o777).toBe(0o600)
})

test('a command gets in through the data folder, or with a key', async () => {
  const [throughFolder, without, withKey] = await Promise.all([
    tracehound(['keys', 'create', 'support', '--role', 'viewer', '--data', server.data]),
    tracehound(['keys', '--server', server.url]),
    tracehound(['keys', '--server', server.url], { env: { TRACEHOUND_KEY: admin.key } }),
  ])
  expect(await holderOf(server.url, throughFolder.stdout.trim()).get('/api/me')).toMatchObject({ name: 'support' })
  expect(without).toMatchObject({ code: 2, stderr: expect.stringContaining('--key') })
  expect(withKey.stdout).toMatch(/shop-agent +ingest +shöp/)
})

test("a replayed command's spans get in, and so do those of our own tracer", async () => {
  const command = `"${process.execPath}" "${pathOf('test/evals/replay/agent.mjs')}"`
  const { stdout } = await tracehound(['replay', traceIdOf(1), '--command', command, '--json', '--data', server.data])
  const { replay } = JSON.parse(stdout).trial
  expect(replay.toolCalls).toBeGreaterThan(0)
  expect((await admin.get(`/api/turns/${replay.traceId}`)).spans.map(({ name }) => name)).toContain('replay')
})

test('a server for a network does not start without keys; on loopback they outlast the last one, until a reset', async () => {
  const { path: data, remove } = scratchFolder()
  onTestFinished(remove)
  const options = { port: 0, grpcPort: 0, data, config: parseConfig({}), log: pino({ level: 'silent' }) }
  await expect(startServer({ ...options, host: '0.0.0.0' })).rejects.toThrow(
    'tracehound keys create admin --role admin',
  )

  await withClient({ data }, { create: true }, async (client) => {
    await callApi(client, '/api/keys', { name: 'only', role: 'admin' })
    await callApi(client, '/api/keys/only', {}, 'DELETE')
  })
  const local = await startServer({ ...options, host: '127.0.0.1' })
  onTestFinished(local.close)
  expect((await holderOf(local.url).send('GET', '/api/projects')).status).toBe(401)
  await holderOf(local.url, local.key).send('DELETE', '/api/keys')
  expect((await holderOf(local.url).send('GET', '/api/projects')).status).toBe(200)
})
