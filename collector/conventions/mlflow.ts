import { decodeJson, type Json } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import {
  CHOSEN_SETTING,
  identityAt,
  numberAt,
  objectIn,
  payloadText,
  textAt,
  type UsageKeys,
  usageAt,
} from './attributes.ts'
import type { Convention, SpanFacts } from './convention.ts'
import { readModelFunction, readStepFunction, readToolFunction } from './functions.ts'

const TYPE = 'mlflow.spanType'
const [INPUTS, OUTPUTS] = ['mlflow.spanInputs', 'mlflow.spanOutputs']

const KINDS = new Map<string, SpanKind>([
  ['AGENT', 'agent'],
  ['CHAT_MODEL', 'model'],
  ['LLM', 'model'],
  ['EMBEDDING', 'embedding'],
  ['TOOL', 'tool'],
  ['RETRIEVER', 'retrieval'],
  ['RERANKER', 'retrieval'],
])

const USAGE: UsageKeys = {
  inputTokens: ['input_tokens'],
  outputTokens: ['output_tokens'],
  cachedInputTokens: ['cache_read_input_tokens'],
  cacheWriteTokens: ['cache_creation_input_tokens'],
}

const record = (side: string): string =>
  `use @mlflow.trace or call span.set_${side}(), and see that no span processor in mlflow.tracing.configure() removes them`

/** MLflow Tracing's OTLP export. */
export const mlflow: Convention = {
  id: 'mlflow',
  marks: /^mlflow\./,
  notSettings: new RegExp(
    String.raw`^mlflow\.(?!llm\.provider$|traceTag\.${CHOSEN_SETTING})|^(invocation_params|tool_call_id)$`,
  ),
  remedies: {
    arguments: record('inputs'),
    results: record('outputs'),
    questions: record('inputs'),
    answers: record('outputs'),
    'tool-spans': 'decorate each tool with @mlflow.trace(span_type="TOOL")',
    tokens: 'call autolog() for the model client, or set mlflow.chat.tokenUsage on model spans',
  },

  kind({ attributes }) {
    const type = payloadText(attributes[TYPE])
    return type ? (KINDS.get(type.toUpperCase()) ?? 'step') : undefined
  },

  // Every value is JSON, so a text has quotes around it, also under the keys of other dialects.
  mend(span) {
    if (!isOwn(span)) return span
    const unquoted = (key: string, value: Json): Json =>
      typeof value === 'string' && value.startsWith('"') && key !== INPUTS && key !== OUTPUTS
        ? (decodeJson(value) ?? value)
        : value
    const entries = Object.entries(span.attributes).map(([key, value]) => [key, unquoted(key, value)])
    return { ...span, attributes: Object.fromEntries(entries) }
  },

  read(span, kind) {
    if (!isOwn(span)) return {}
    const { attributes } = span
    const metadata = objectIn(attributes.metadata)
    const named = [
      identityAt(attributes, 'mlflow.trace.'),
      identityAt(attributes, 'mlflow.traceTag.'),
      identityAt(metadata),
    ]
    return {
      sessionId: textAt(attributes, 'session.id') ?? named.find(({ sessionId }) => sessionId)?.sessionId,
      userId: textAt(attributes, 'user.id') ?? named.find(({ userId }) => userId)?.userId,
      agent: textAt(metadata, 'lc_agent_name'),
      ...(kind === 'tool'
        ? readTool(attributes)
        : kind === 'model' || kind === 'embedding'
          ? readModel(attributes, kind)
          : { ...readStepFunction(attributes[INPUTS], attributes[OUTPUTS]), usage: usageOf(attributes) }),
    }
  },
}

function isOwn({ attributes, scope }: Span): boolean {
  return TYPE in attributes || scope.startsWith('mlflow.')
}

function usageOf(attributes: Attributes): SpanFacts['usage'] {
  return usageAt(objectIn(attributes['mlflow.chat.tokenUsage']), USAGE)
}

function readTool(attributes: Attributes): SpanFacts {
  const facts = readToolFunction(attributes[INPUTS], attributes[OUTPUTS])
  return { ...facts, toolCallId: textAt(attributes, 'tool_call_id') ?? facts.toolCallId }
}

function readModel(attributes: Attributes, kind: SpanKind): SpanFacts {
  const exchange = kind === 'model' ? readModelFunction(attributes[INPUTS], attributes[OUTPUTS]) : {}
  return {
    ...exchange,
    requestModel: textAt(attributes, 'mlflow.llm.model') ?? exchange.requestModel,
    provider: textAt(attributes, 'mlflow.llm.provider'),
    // The provider's own counts say whether the cache is among the input tokens.
    usage: exchange.usage?.cachedInputTokens ? exchange.usage : (usageOf(attributes) ?? exchange.usage),
    costUsd: numberAt(objectIn(attributes['mlflow.llm.cost']), 'total_cost'),
    toolDefinitions: attributes['mlflow.chat.tools'] ?? exchange.toolDefinitions,
  }
}
