import { context, propagation, trace } from '@opentelemetry/api'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { NodeSDK, resources, tracing } from '@opentelemetry/sdk-node'
import { keyHeaders } from './key.ts'

export interface TelemetryOptions {
  /** Where the exporter posts to. */
  url: string
  service: string
  version: string
  /** Without it the ids are random, as your own agent's should be. */
  idGenerator?: tracing.IdGenerator
}

export interface Telemetry {
  spansEnded(): number
  /** Resolves once the server has acknowledged the queued spans. */
  flush(): Promise<void>
  stop(): Promise<void>
}

/** Starts the SDK, with traces only. */
export function startTelemetry({ url, service, version, idGenerator }: TelemetryOptions): Telemetry {
  return withoutOtelVariables(() => {
    let spansEnded = 0
    const counter: tracing.SpanProcessor = { ...doNothing, onEnd: () => void spansEnded++ }
    const exporter = new OTLPTraceExporter({ url, headers: keyHeaders(), timeoutMillis: 30_000 })
    const batches = new tracing.BatchSpanProcessor(exporter)
    const sdk = new NodeSDK({
      resource: resources.defaultResource().merge(
        resources.resourceFromAttributes({
          'service.name': service,
          'service.version': version,
          'deployment.environment.name': 'demo',
        }),
      ),
      idGenerator,
      autoDetectResources: false,
      spanProcessors: [batches, counter],
      // Left out, these two would export to the default OTLP address.
      metricReaders: [],
      logRecordProcessors: [],
    })
    sdk.start()

    return {
      spansEnded: () => spansEnded,
      flush: () => batches.forceFlush(),
      async stop(): Promise<void> {
        // The API holds one SDK at a time, and the next version of the agent needs its own.
        for (const api of [trace, context, propagation]) api.disable()
        await sdk.shutdown()
      },
    }
  })
}

const doNothing = { onStart(): void {}, async forceFlush(): Promise<void> {}, async shutdown(): Promise<void> {} }

/** The machine's OTEL_* settings (keys, sampling, limits) are meant for other programs. Your own agent can keep them. */
function withoutOtelVariables<Result>(work: () => Result): Result {
  const hidden = Object.entries(process.env).filter(([name]) => name.toUpperCase().startsWith('OTEL_'))
  for (const [name] of hidden) delete process.env[name]
  try {
    return work()
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden))
  }
}
