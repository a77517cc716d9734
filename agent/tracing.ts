import { type Attributes, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { resources, tracing } from '@opentelemetry/sdk-node'
import { excerpt } from '../store/format.ts'
import { decodeJson, isObject } from '../store/json.ts'
import { rootSpanIdOf } from '../store/replays.ts'
import { isCheckpoint, messageOf, requestOf, said, usageOf } from './genai.ts'
import type { RunTrace } from './harness/agent.ts'
import { OWN_PROJECT } from './own-project.ts'

// Our own agents' runs, written as anyone's would be: in the GenAI conventions, over OTLP, to our own collector.

export interface Subject {
  agent: string
  sessionId: string | undefined
  user: string | undefined
  /** Without one, the run is private: its spans hold no prompt and no reply, only the answer that it ends with. */
  question: string | undefined
}

/** A tracer for one replay writes one trace, as the project that the case came from. */
export interface ReplayTrace {
  traceId: string
  project: string
  resultsAreData?: boolean
}

/** A call of somebody else's agent, which is over. */
export interface OutsideRun {
  question: string
  ended: 'answered' | 'unfinished' | 'error'
  /** Its answer, or else why there is none. */
  text: string
  endTime: number
  durationMs: number
}

export interface Tracer {
  start(subject: Subject): RunTrace
  /** Writes the root that the agent's own spans hang from. It is no agent, so theirs are not taken for a sub-agent's. */
  enclose(run: OutsideRun): void
  /** Resolves once the collector has all the spans that have ended, or could not be given them. */
  flush(): Promise<void>
  /** Resolves once the collector has all that was recorded. */
  close(): Promise<void>
}

const UNLIMITED = { attributeValueLengthLimit: Number.POSITIVE_INFINITY, attributeCountLimit: 128 }

/** It registers nothing globally, so the providers' SDKs add no spans of their own. */
export function createTracer(server: { url: string; key: string }, version: string, replay?: ReplayTrace): Tracer {
  const exporter = new OTLPTraceExporter({
    url: `${server.url}/v1/traces`,
    // Not every project's name fits in a header. A blank one still overrides the machine's.
    headers: { 'x-tracehound-project': replay ? '' : OWN_PROJECT, authorization: `Bearer ${server.key}` },
  })
  // Sampling and limits are given, since the machine's OTEL_* settings are meant for other programs.
  const provider = new tracing.BasicTracerProvider({
    resource: resources.resourceFromAttributes({
      'service.name': replay?.project ?? OWN_PROJECT,
      'service.version': version,
      // Our tools return other agents' errors and statuses, which must not be taken for ours.
      'tracehound.results_are_data': !replay || replay.resultsAreData,
    }),
    ...(replay && { idGenerator: idsOf(replay) }),
    sampler: new tracing.AlwaysOnSampler(),
    generalLimits: UNLIMITED,
    spanLimits: UNLIMITED,
    spanProcessors: [new tracing.BatchSpanProcessor(exporter, { scheduledDelayMillis: 500, maxExportBatchSize: 32 })],
  })
  const tracer = provider.getTracer('tracehound', version)

  async function flush(): Promise<void> {
    await provider.forceFlush().catch(() => undefined)
    // A batch that had left already is not the provider's to wait for.
    await exporter.forceFlush().catch(() => undefined)
  }

  function start({ agent, sessionId, user, question }: Subject): RunTrace {
    const content = (values: Record<string, unknown>): Attributes =>
      question === undefined
        ? {}
        : Object.fromEntries(
            Object.entries(values).map(([key, value]) => [
              `gen_ai.${key}`,
              typeof value === 'string' ? value : JSON.stringify(value),
            ]),
          )
    const identity = { 'gen_ai.agent.name': agent, 'gen_ai.conversation.id': sessionId, 'user.id': user }
    const root = tracer.startSpan(
      `invoke_agent ${agent}`,
      {
        attributes: {
          'gen_ai.operation.name': 'invoke_agent',
          ...identity,
          ...content({ 'input.messages': [said('user', question ?? '')] }),
        },
      },
      ROOT_CONTEXT,
    )

    let runningTool: Span | undefined

    async function inSpan<Result>(
      name: string,
      kind: SpanKind,
      attributes: Attributes,
      work: (span: Span) => Promise<Result>,
      parent = root,
    ): Promise<Result> {
      const span = tracer.startSpan(
        name,
        { kind, attributes: { ...identity, ...attributes } },
        trace.setSpan(ROOT_CONTEXT, parent),
      )
      try {
        return await work(span)
      } finally {
        span.end()
      }
    }

    return {
      traceId: root.spanContext().traceId,
      model: ({ vendor, model }, prompt, respond) =>
        inSpan(
          `chat ${model}`,
          SpanKind.CLIENT,
          {
            'gen_ai.operation.name': 'chat',
            'gen_ai.provider.name': vendor,
            'gen_ai.request.model': model,
            'gen_ai.request.max_tokens': prompt.maxOutputTokens,
            'tracehound.checkpoint': isCheckpoint(prompt) || undefined,
            ...content(requestOf(prompt)),
          },
          async (span) => {
            const reply = await respond()
            span.setAttributes(usageOf(reply, vendor))
            if (reply.error !== undefined) fail(span, reply.error)
            else if (reply.stop !== 'aborted')
              span.setAttributes(content({ 'output.messages': [messageOf({ role: 'assistant', ...reply })] }))
            return reply
          },
        ),
      tool: ({ id, tool, arguments: given }, run) =>
        inSpan(
          `execute_tool ${tool}`,
          SpanKind.INTERNAL,
          {
            'gen_ai.operation.name': 'execute_tool',
            'gen_ai.tool.name': tool,
            'gen_ai.tool.call.id': id,
            ...content({ 'tool.call.arguments': given }),
          },
          async (span) => {
            runningTool = span
            const outcome = await run()
            span.setAttributes(content({ 'tool.call.result': outcome.text }))
            if (!outcome.ok) fail(span, errorIn(outcome.text))
            return outcome
          },
        ),
      // By these names the rules know the time as a person's, and neither the agent's nor the tool's.
      async approval(_, wait) {
        // A span is sent when it ends, so without this one a long wait would look like a crash.
        await inSpan('ask_for_user_approval', SpanKind.INTERNAL, {}, async () => undefined)
        return inSpan('wait_for_user_approval', SpanKind.INTERNAL, {}, wait, runningTool)
      },
      end({ ended: given, cutOff, answer }) {
        // A server that is stopped is no fault of the agent's.
        const ended = cutOff ? 'cancelled' : given
        root.setAttributes({
          'tracehound.ended': ended,
          'gen_ai.output.messages': JSON.stringify([said('assistant', answer)]),
        })
        if (ended === 'error') fail(root, answer)
        root.end()
        // The answer links to its trace, which may be opened at once.
        flush()
      },
    }
  }

  function enclose({ question, ended, text, endTime, durationMs }: OutsideRun): void {
    const attributes = {
      'gen_ai.operation.name': 'replay',
      'gen_ai.input.messages': JSON.stringify([said('user', question)]),
      'gen_ai.output.messages': JSON.stringify([said('assistant', text)]),
      'tracehound.ended': ended === 'answered' ? 'finished' : 'error',
    }
    const root = tracer.startSpan('replay', { attributes, startTime: endTime - durationMs }, ROOT_CONTEXT)
    if (ended !== 'answered') fail(root, text)
    root.end(endTime)
  }

  return { start, enclose, flush, close: () => provider.shutdown().catch(() => undefined) }
}

/** The first span is the root. */
function idsOf({ traceId }: ReplayTrace): tracing.IdGenerator {
  const random = new tracing.RandomIdGenerator()
  const first = [rootSpanIdOf(traceId)]
  return { generateTraceId: () => traceId, generateSpanId: () => first.pop() ?? random.generateSpanId() }
}

/** Our own tools fail with `{ error, hint }`, and a recorded one with anything. */
function errorIn(result: string): string {
  const value = decodeJson(result)
  return isObject(value) && typeof value.error === 'string' ? value.error : excerpt(result, 2000)
}

function fail(span: Span, message: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR, message })
}
