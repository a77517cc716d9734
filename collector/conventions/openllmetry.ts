import { isObject, type Json } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import {
  CHOSEN_SETTING,
  finishReasonOf,
  identityAt,
  listAt,
  numberAt,
  structured,
  textAt,
  without,
} from './attributes.ts'
import type { Convention, SpanFacts } from './convention.ts'
import { readStepFunction, readToolFunction } from './functions.ts'
import { GEN_AI_USAGE, genAi, PROVIDER_KEYS } from './genai.ts'

const KINDS = new Map<string, SpanKind>([
  ['workflow', 'agent'],
  ['agent', 'agent'],
  ['task', 'step'],
  ['tool', 'tool'],
])
const REQUEST_TYPES = new Map<string, SpanKind>([
  ['chat', 'model'],
  ['completion', 'model'],
  ['embedding', 'embedding'],
  ['rerank', 'retrieval'],
])

const MARKS = ['traceloop.span.kind', 'traceloop.workflow.name', 'llm.request.type', 'gen_ai.is_streaming']
const CREW_SCOPE = 'opentelemetry.instrumentation.crewai'
/** Its input tokens leave out the cache. Those of its Python counterpart, under the same keys, do not. */
const CACHE_EXCLUDED_SCOPE = '@traceloop/instrumentation-anthropic'
const FRAMEWORKS = /^(crewai|langchain|langgraph)$/i

const TRACE_CONTENT = 'leave TRACELOOP_TRACE_CONTENT unset or true, and traceContent on'

/** What Traceloop's OpenLLMetry adds to the GenAI conventions, in which it writes its model calls. */
export const openLlmetry: Convention = {
  id: 'openllmetry',
  marks: /^(@traceloop\/|traceloop\.|llm\.request\.type$|gen_ai\.is_streaming$)|\.crewai$/,
  notSettings: new RegExp(
    String.raw`^traceloop\.(?!(entity|prompt)\.version|prompt\.key|association\.properties\.${CHOSEN_SETTING})|^crewai\.`,
  ),
  remedies: {
    arguments: `${TRACE_CONTENT}; pass a tool's arguments through withTool() or @tool`,
    results: TRACE_CONTENT,
    questions: TRACE_CONTENT,
    answers: TRACE_CONTENT,
    'tool-spans': 'wrap each tool in withTool(), or in Python decorate it with @tool',
  },

  kind(span) {
    if (!isOwn(span)) return undefined
    const { attributes, scope, name } = span
    const general = genAi.kind(span)
    if (attributes['gen_ai.operation.name'] === 'vector_db_retrieve') return 'retrieval'
    // CrewAI's agents carry a model's name and tokens, and its tasks call themselves agents.
    const entity = KINDS.get(textAt(attributes, 'traceloop.span.kind') ?? '')
    if (entity) return general === 'model' && 'gen_ai.operation.name' in attributes ? general : entity
    if (scope === CREW_SCOPE) return name.endsWith('.llm') ? 'model' : name === 'crewai.workflow' ? 'agent' : general
    return REQUEST_TYPES.get(textAt(attributes, 'llm.request.type') ?? '') ?? general
  },

  mend(span) {
    if (!isOwn(span)) return span
    const attributes = without(
      span.attributes,
      (key, value) => PROVIDER_KEYS.includes(key) && FRAMEWORKS.test(String(value)),
    )
    const count = (keys: string[]): number | undefined => numberAt(attributes, ...keys)
    const input = count(GEN_AI_USAGE.inputTokens)
    if (span.scope === CACHE_EXCLUDED_SCOPE && input !== undefined) {
      const cache = (count(GEN_AI_USAGE.cachedInputTokens) ?? 0) + (count(GEN_AI_USAGE.cacheWriteTokens) ?? 0)
      attributes['gen_ai.usage.input_tokens'] = input + cache
    }
    return { ...span, attributes }
  },

  read(span, kind) {
    const { attributes } = span
    const named = identityAt(attributes, 'traceloop.association.properties.')
    const identity = {
      ...named,
      sessionId: named.sessionId && (textAt(attributes, 'gen_ai.conversation.id') ?? named.sessionId),
    }
    if (!isOwn(span)) return identity
    return { ...identity, ...(kind === 'model' ? readOlderRequest(attributes) : readEntity(span, kind)) }
  },
}

function isOwn({ attributes, scope }: Span): boolean {
  return scope.startsWith('@traceloop/') || scope === CREW_SCOPE || MARKS.some((key) => key in attributes)
}

function readOlderRequest(attributes: Attributes): SpanFacts {
  const tools = listAt(attributes, 'llm.request.functions').map((tool) => ({ parameters: tool.arguments, ...tool }))
  return {
    toolDefinitions: tools.length > 0 ? JSON.stringify(tools) : undefined,
    finishReason: finishReasonOf(attributes['llm.response.finish_reason'] ?? attributes['llm.response.stop_reason']),
  }
}

function readEntity({ attributes, name: spanName }: Span, kind: SpanKind): SpanFacts {
  if (!('traceloop.span.kind' in attributes)) return {}
  const name = textAt(attributes, 'traceloop.entity.name') ?? /^(.+)\.(tool|agent|workflow)$/s.exec(spanName)?.[1]
  const input = fromCallback(attributes['traceloop.entity.input'], 'inputs', 'input_str')
  const output = fromCallback(attributes['traceloop.entity.output'], 'outputs', 'output')
  if (kind === 'tool') {
    const facts = readToolFunction(input, output)
    const toolCallId = textAt(attributes, 'gen_ai.tool.call.id') ?? facts.toolCallId
    return { ...facts, toolCallId, tool: textAt(attributes, 'gen_ai.tool.name') ?? name }
  }
  // An agent's name is passed down to the spans inside it, so it must not rename a sub-agent.
  return { ...readStepFunction(input, output), agent: kind === 'agent' ? name : undefined }
}

/** The LangChain instrumentation records all that its callback was given, with ids that differ from call to call. */
function fromCallback(sent: Json | undefined, ...keys: string[]): Json | undefined {
  const given = structured(sent)
  if (!isObject(given) || !('kwargs' in given)) return sent
  return keys.map((key) => given[key]).find((value) => value !== undefined && value !== null) ?? sent
}
