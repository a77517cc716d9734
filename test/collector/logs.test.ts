import { context, trace } from '@opentelemetry/api'
import { OTLPLogExporter as GrpcLogs } from '@opentelemetry/exporter-logs-otlp-grpc'
import { OTLPLogExporter as JsonLogs } from '@opentelemetry/exporter-logs-otlp-http'
import { OTLPLogExporter as ProtobufLogs } from '@opentelemetry/exporter-logs-otlp-proto'
import { logs, resources } from '@opentelemetry/sdk-node'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { startTestServer } from '../support/server.ts'
import { agentTurn, keyValues, request, say, span, spanIdOf, T0, traceIdOf } from '../support/traces.ts'

let server
beforeAll(async () => {
  for (const name of Object.keys(process.env)) if (/^OTEL_|_proxy$/i.test(name)) vi.stubEnv(name, undefined)
  server = await startTestServer()
})
afterAll(() => server.close())

const logsRequest = (project, logRecords) => ({
  resourceLogs: [{ resource: { attributes: keyValues({ 'service.name': project }) }, scopeLogs: [{ logRecords }] }],
})
const line = (words, rest = {}) => ({ timeUnixNano: `${T0}000000`, body: { stringValue: words }, ...rest })

test.each([
  ['json', 1, () => new JsonLogs({ url: `${server.url}/v1/logs` })],
  ['protobuf', 2, () => new ProtobufLogs({ url: `${server.url}/v1/logs`, compression: 'gzip' })],
  ['grpc', 3, () => new GrpcLogs({ url: server.grpcUrl, compression: 'gzip' })],
])("the real SDK's logs over %s join the span that comes after them", async (name, number, exporter) => {
  const provider = new logs.LoggerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': name }),
    processors: [new logs.BatchLogRecordProcessor({ exporter: exporter() })],
  })
  const [traceId, spanId] = [traceIdOf(number), spanIdOf(2)]
  provider.getLogger('test').emit({
    eventName: 'cache.miss',
    severityText: 'WARN',
    body: { keys: ['a', 'b'] },
    attributes: { size: 2 },
    context: trace.setSpanContext(context.active(), { traceId, spanId, traceFlags: 1 }),
  })
  await provider.shutdown()
  await server.settle()
  expect(await server.sql(`FROM turns WHERE project = '${name}'`)).toEqual([])

  await server.send(request(agentTurn([say('Hello')], { trace: number }), { 'service.name': name }))
  expect(await server.sql(`SELECT turn_id, span_id, name, severity, body FROM logs WHERE project = '${name}'`)).toEqual(
    [{ turn_id: traceId, span_id: spanId, name: 'cache.miss', severity: 'WARN', body: '{"keys":["a","b"]}' }],
  )
  const { turn, spans } = await server.get(`/api/turns/${traceId}`)
  expect([turn.spanCount, spans.length, turn.durationMs]).toEqual([2, 2, 100])
  expect((await server.get(`/api/traces/${traceId}/spans/${spanId}`)).events).toMatchObject([
    { name: 'cache.miss', attributes: { size: 2 }, body: { keys: ['a', 'b'] } },
  ])
})

test('a request that is sent again adds nothing, and equal records within one are all kept', async () => {
  const body = logsRequest('twice', [line('Retrying'), line('Retrying'), line('Done', { traceId: traceIdOf(9) })])
  for (let round = 0; round < 2; round++) await server.send(body, {}, '/v1/logs')
  expect(await server.sql("SELECT body, trace_id FROM logs WHERE project = 'twice' ORDER BY body")).toEqual([
    { body: 'Done', trace_id: traceIdOf(9) },
    { body: 'Retrying', trace_id: null },
    { body: 'Retrying', trace_id: null },
  ])
})

test('logs that tell of no agent are no session, no trace and no gap in coverage', async () => {
  const { sessions } = await server.get('/api/sessions?project=twice&withOtherTraces=true')
  const projects = await server.get('/api/projects')
  expect(sessions).toEqual([])
  expect(projects.find(({ project }) => project === 'twice')).toMatchObject({ turns: 0, otherTraces: 0, spans: 0 })
  expect(await server.get('/api/coverage?project=twice')).toEqual([])
})

test('a bad record is counted in the reply, and the others are kept', async () => {
  const response = await server.post(
    logsRequest('bad', [line('Kept'), line('Lost', { traceId: 'abc' })]),
    {},
    '/v1/logs',
  )
  expect(await response.json()).toEqual({
    partialSuccess: { rejectedLogRecords: '1', errorMessage: 'a log record: traceId must be 16 bytes (32 hex digits)' },
  })
  await server.settle()
  expect(await server.sql("SELECT body FROM logs WHERE project = 'bad'")).toEqual([{ body: 'Kept' }])
})

test('metrics are accepted with a warning that rejects nothing', async () => {
  const response = await server.post({ resourceMetrics: [{}] }, {}, '/v1/metrics')
  expect([response.status, await response.json()]).toEqual([
    200,
    { partialSuccess: { errorMessage: expect.stringContaining('OTEL_METRICS_EXPORTER=none') } },
  ])
})

test('coverage says when logs came without spans, and spans without the messages that name their tools', async () => {
  const attributes = { 'gen_ai.operation.name': 'chat', 'gen_ai.response.finish_reasons': ['tool_calls'] }
  const message = line('Hi', { traceId: traceIdOf(21), spanId: spanIdOf(1), eventName: 'gen_ai.user.message' })
  await server.send(logsRequest('parted', [message]), {}, '/api/import')
  await server.send(request([span({ trace: 22, id: 1, attributes })], { 'service.name': 'parted' }), {}, '/api/import')
  expect((await server.get('/api/coverage?project=parted')).slice(0, 2)).toMatchObject([
    { gap: 'spans', missing: 1, remedy: 'export traces as well as logs' },
    {
      gap: 'tool-calls',
      rules: expect.arrayContaining(['tool-loop']),
      remedy: expect.stringContaining('CAPTURE_MESSAGE'),
    },
  ])
})
