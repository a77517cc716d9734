// A user's agent, traced with the OpenTelemetry SDK. Run as a file, it is a command.
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { defaultTextMapGetter, ROOT_CONTEXT, trace } from '@opentelemetry/api'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { core, resources, tracing } from '@opentelemetry/sdk-node'

/** It searches as often as its prompt says, or else once. */
export function createAgent(url) {
  const provider = new tracing.BasicTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': 'their-agent' }),
    spanProcessors: [new tracing.BatchSpanProcessor(new OTLPTraceExporter({ url }), { scheduledDelayMillis: 400 })],
  })
  const tracer = provider.getTracer('theirs')

  function answer({ input, history, prompt }, headers) {
    const parent = new core.W3CTraceContextPropagator().extract(ROOT_CONTEXT, headers, defaultTextMapGetter)
    const own = {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': 'helper',
      'gen_ai.conversation.id': 'a',
    }
    const agent = tracer.startSpan('invoke_agent helper', { attributes: own }, parent)
    const searches = Number(/\d+/.exec(prompt ?? '')?.[0] ?? 1)
    for (let index = 0; index < searches; index++) {
      const attributes = {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': 'search',
        'gen_ai.tool.call.arguments': JSON.stringify({ input }),
        'gen_ai.tool.call.result': '[]',
      }
      tracer.startSpan('execute_tool search', { attributes }, trace.setSpan(parent, agent)).end()
    }
    agent.end()
    return `After ${history.length} messages: ${input}`
  }
  return { answer, close: () => provider.shutdown() }
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const agent = createAgent(process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
  console.log(agent.answer(JSON.parse(await text(process.stdin)), { traceparent: process.env.TRACEPARENT }))
  await agent.close()
}
