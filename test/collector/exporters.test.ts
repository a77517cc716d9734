import { context, trace } from '@opentelemetry/api'
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import { resources, tracing } from '@opentelemetry/sdk-node'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { startTestServer } from '../support/server.ts'

let server
beforeAll(async () => {
  for (const name of Object.keys(process.env)) if (/^OTEL_|_proxy$/i.test(name)) vi.stubEnv(name, undefined)
  server = await startTestServer()
})
afterAll(() => server.close())

test.each([
  ['json', () => new JsonExporter({ url: `${server.url}/v1/traces` })],
  ['protobuf', () => new ProtobufExporter({ url: `${server.url}/v1/traces`, compression: 'gzip' })],
  ['grpc', () => new GrpcExporter({ url: server.grpcUrl, compression: 'gzip' })],
])('the real SDK over %s: a loop is flagged while its turn still runs, and keeps its id', async (name, exporter) => {
  const provider = new tracing.BasicTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': name }),
    spanProcessors: [new tracing.BatchSpanProcessor(exporter())],
  })
  const tracer = provider.getTracer('test')
  let now = Date.now()
  const root = tracer.startSpan('invoke_agent shop', {
    startTime: now,
    attributes: { 'gen_ai.operation.name': 'invoke_agent' },
  })
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'search',
    'gen_ai.tool.call.arguments': '{"query":"boots"}',
    'gen_ai.tool.call.result': '[]',
  }
  const search = async (count) => {
    for (let index = 0; index < count; index++) {
      const span = tracer.startSpan(
        'execute_tool search',
        { startTime: now, attributes },
        trace.setSpan(context.active(), root),
      )
      now += 10
      span.end(now)
    }
  }
  const findings = async () => {
    await provider.forceFlush()
    await server.settle()
    return server.sql(`
      SELECT finding_id, rule, len(span_ids) AS spans, wasted_ms, closed FROM findings JOIN turns USING (turn_id)
      WHERE findings.project = '${name}' AND rule = 'tool-loop'`)
  }

  await search(5)
  const [early] = await findings()
  expect(early).toMatchObject({ spans: 5, wasted_ms: 40, closed: false })
  await search(38)
  root.end(now)
  expect(await findings()).toEqual([{ ...early, spans: 43, wasted_ms: 420, closed: true }])
  await provider.shutdown()
})
