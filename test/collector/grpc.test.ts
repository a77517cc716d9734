import * as grpc from '@grpc/grpc-js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { listenForGrpc } from '../../collector/grpc.ts'
import { createIntake, MAX_REQUEST_BYTES } from '../../collector/intake.ts'
import { TraceRequest, TraceResponse } from '../../collector/otlp/schema.ts'

const TRACES = '/opentelemetry.proto.collector.trace.v1.TraceService/Export'
const METRICS = '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export'
const GZIP = { 'grpc.default_compression_algorithm': grpc.compressionAlgorithms.gzip }

function spanOf(size = 1) {
  const attributes = [{ key: 'text', value: { stringValue: 'x'.repeat(size) } }]
  const spans = [{ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1), attributes }]
  return Buffer.from(TraceRequest.encode({ resourceSpans: [{ scopeSpans: [{ spans }] }] }).finish())
}

async function open(options = {}, channel = {}) {
  const stored = []
  const append = async (spans) => void stored.push(...spans)
  const intake = createIntake({ append, onCommitted() {}, onError() {}, ...options })
  const listener = await listenForGrpc('127.0.0.1:0', intake)
  const client = new grpc.Client(`127.0.0.1:${listener.port}`, grpc.credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    ...channel,
  })
  onTestFinished(() => {
    client.close()
    return listener.close()
  })
  const asIs = (bytes) => bytes
  const send = (body, path = TRACES, headers = {}) =>
    new Promise((resolve) => {
      const metadata = grpc.Metadata.fromHttp2Headers(headers)
      client.makeUnaryRequest(path, asIs, asIs, body, metadata, (error, reply) =>
        resolve(
          error ? { code: grpc.status[error.code], details: error.details } : TraceResponse.decode(reply).toJSON(),
        ),
      )
    })
  return { send, stored }
}

test("it takes a request past gRPC's usual 4 MiB, and the project's header", async () => {
  const { send, stored } = await open()
  expect(await send(spanOf(5_000_000), TRACES, { 'x-tracehound-project': 'shop' })).toEqual({})
  expect(stored).toMatchObject([{ span: { project: 'shop' } }])
})

test('the limit on size counts after decompression', async () => {
  const { send, stored } = await open({}, GZIP)
  expect(await send(spanOf(MAX_REQUEST_BYTES))).toMatchObject({ code: 'RESOURCE_EXHAUSTED' })
  expect([await send(spanOf()), stored.length]).toEqual([{}, 1])
})

test('what cannot be decoded is not to be sent again', async () => {
  const { send } = await open()
  expect(await send(Buffer.from([0x0a, 0x7f]))).toMatchObject({ code: 'INVALID_ARGUMENT' })
})

test('it answers only after the commit, and with UNAVAILABLE while the queue is full or the store fails', async () => {
  const commits = []
  const append = () => new Promise((resolve, reject) => commits.push({ resolve, reject }))
  const { send } = await open({ append, queueBytes: 1 })
  const answered = vi.fn()
  const first = send(spanOf()).then(answered)
  await vi.waitUntil(() => commits.length === 1)
  expect(await send(spanOf())).toMatchObject({ code: 'UNAVAILABLE', details: expect.stringContaining('queue is full') })
  expect(answered).not.toHaveBeenCalled()
  commits[0].resolve()
  await first
  expect(answered).toHaveBeenCalledWith({})

  const failing = send(spanOf())
  await vi.waitUntil(() => commits.length === 2)
  commits[1].reject(new Error('The disk is full'))
  expect(await failing).toMatchObject({ code: 'UNAVAILABLE' })
})

test('metrics get a warning that rejects nothing', async () => {
  const { send, stored } = await open()
  expect([await send(spanOf(), METRICS), stored]).toEqual([
    { partialSuccess: { errorMessage: expect.stringContaining('does not store metrics') } },
    [],
  ])
})
