import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import { gzipSync } from 'node:zlib'
import * as grpc from '@grpc/grpc-js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { TraceRequest } from '../../collector/otlp/schema.ts'
import { request, times } from '../support/traces.ts'
import { census, createSender, folderForTest, looping, MEMORY_LIMIT, serve, whole } from './harness.ts'

const PROTOBUF = { 'content-type': 'application/x-protobuf' }
const EXPORT = '/opentelemetry.proto.collector.trace.v1.TraceService/Export'
const onLinux = test.runIf(process.platform === 'linux')

function protobufOf(spans) {
  const bytes = (hex) => Buffer.from(hex ?? '', 'hex')
  const withIds = spans.map((one) => ({
    ...one,
    traceId: bytes(one.traceId),
    spanId: bytes(one.spanId),
    parentSpanId: bytes(one.parentSpanId),
  }))
  return Buffer.from(TraceRequest.encode(TraceRequest.fromObject(request(withIds))).finish())
}

function grpcSender(server, options = {}) {
  const client = new grpc.Client(server.grpcAddress, grpc.credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    ...options,
  })
  onTestFinished(() => client.close())
  const asIs = (bytes) => bytes
  return (body) =>
    new Promise((resolve) =>
      client.makeUnaryRequest(EXPORT, asIs, asIs, body, (error) => resolve(grpc.status[error?.code ?? 0])),
    )
}

const httpSender =
  (server, headers = {}) =>
  async (body) => {
    const sending = httpRequest(`${server.url}/v1/traces`, { method: 'POST', headers: { ...PROTOBUF, ...headers } })
    // A refused sender may be cut off before it has finished, which exporters take as they take a 503.
    return once(sending.on('error', () => undefined).end(body), 'response').then(
      ([response]) => response.resume().statusCode,
      () => 'cut off',
    )
  }

/** Resolves to the answers of the flood, and fails if the pages' data is refused meanwhile. */
async function whileBrowsing(server, flood: Promise<unknown>[]) {
  let isOver = false
  const answers = Promise.all(flood).finally(() => (isOver = true))
  while (!isOver) expect((await server.request('GET', '/api/issues')).status).toBe(200)
  return answers
}

onLinux('a flood gets 503 and UNAVAILABLE in bounded memory, and what was acknowledged is stored', async () => {
  const server = await serve(folderForTest())
  const TURNS = 100
  const bodies = times(24, (batch) => [
    protobufOf(times(TURNS, (index) => looping(batch * TURNS + index + 1, 'Nothing at all. '.repeat(2000)))),
  ])
  const [overHttp, overGrpc] = [httpSender(server), grpcSender(server)]
  // Each body is sent 16 times at once, which makes over a gigabyte.
  const sent = times(16, () => bodies)
  const answers = await whileBrowsing(
    server,
    sent.map((body, index) => (index % 5 === 0 ? overGrpc(body) : overHttp(body))),
  )
  expect(answers).toEqual(expect.arrayContaining([503, 'UNAVAILABLE']))
  expect([200, 503, 'cut off', 'OK', 'UNAVAILABLE']).toEqual(expect.arrayContaining([...new Set(answers)]))

  const acknowledged = new Set(sent.filter((_, index) => [200, 'OK'].includes(answers[index] as never)))
  expect(await census(server)).toEqual(whole(acknowledged.size * TURNS))
  expect([await overHttp(bodies[0]), await overGrpc(bodies[1])]).toEqual([200, 'OK'])
  expect(server.peakBytes()).toBeLessThan(MEMORY_LIMIT)
})

onLinux('gzip bombs at once are refused in bounded memory', async () => {
  const server = await serve(folderForTest())
  const zeros = Buffer.alloc(65 * 2 ** 20)
  const bomb = gzipSync(zeros)
  const overHttp = httpSender(server, { 'content-encoding': 'gzip' })
  const overGrpc = grpcSender(server, { 'grpc.default_compression_algorithm': grpc.compressionAlgorithms.gzip })
  const answers = await whileBrowsing(server, [...times(60, () => overHttp(bomb)), ...times(12, () => overGrpc(zeros))])
  expect([413, 503, 'RESOURCE_EXHAUSTED', 'UNAVAILABLE']).toEqual(expect.arrayContaining([...new Set(answers)]))
  expect([await overHttp(bomb), await overGrpc(zeros)]).toEqual([413, 'RESOURCE_EXHAUSTED'])
  expect(await overGrpc(protobufOf(looping(1)))).toBe('OK')
  expect(server.peakBytes()).toBeLessThan(MEMORY_LIMIT)
})

test('bodies that are still being sent fill the queue, and free it when their senders go', async () => {
  const server = await serve(folderForTest())
  const stalled = times(8, () => {
    const sending = httpRequest(`${server.url}/v1/traces`, { method: 'POST', headers: PROTOBUF })
    sending.on('error', () => undefined).write(Buffer.alloc(16 * 2 ** 20))
    return sending
  })
  const [overHttp, overGrpc, body] = [httpSender(server), grpcSender(server), protobufOf(looping(1))]
  const untilAnswers = (expected) =>
    vi.waitFor(async () => expect([await overHttp(body), await overGrpc(body)]).toEqual(expected), { timeout: 25_000 })
  await untilAnswers([503, 'UNAVAILABLE'])
  for (const sending of stalled) sending.destroy()
  await untilAnswers([200, 'OK'])
  expect(server.output.stderr).not.toContain('"error"')
})

test('SIGTERM answers the requests in hand, exits with 0, and loses nothing', async () => {
  const data = folderForTest()
  const server = await serve(data)
  const body = protobufOf(looping(1_000_000))
  const halfSent = httpRequest(`${server.url}/v1/traces`, { method: 'POST', headers: PROTOBUF })
  halfSent.write(body.subarray(0, 100))
  const sender = createSender((number) => looping(number + 1))
  const load = sender.load(server)
  await vi.waitUntil(() => sender.acknowledged.size > 20, { timeout: 60_000 })

  const stopped = server.stop('SIGTERM')
  await load
  const [response] = await once(halfSent.end(body.subarray(100)), 'response')
  expect([response.resume().statusCode, await stopped]).toEqual([200, 0])
  // Exactly those, so no request was stored and then left without its answer.
  expect(await census(await serve(data))).toEqual(whole(sender.acknowledged.size + 1))
})
