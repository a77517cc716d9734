import { groupBy } from '../../store/group.ts'
import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, Span } from '../../store/span.ts'
import type { Usage } from '../../store/turn.ts'
import {
  finishReasonOf,
  inOrderOfTime,
  numberAt,
  objectIn,
  payloadText,
  structured,
  textAt,
  usageAt,
  without,
} from './attributes.ts'
import type { Convention, Part, SpanFacts, Told } from './convention.ts'
import { GEN_AI_USAGE, genAi } from './genai.ts'
import { detailsIn } from './genai-events.ts'
import { readContent, readConversation } from './messages.ts'
import { openInference } from './openinference.ts'

const SCOPE = 'gcp.vertex.agent'
const INSTRUMENTOR_SCOPE = 'openinference.instrumentation.google_adk'
const MERGED = '(merged tools)'
/** What it writes where it has no provider, no call id or no cause of a failure to give. */
const PLACEHOLDERS = new Set<Json>([SCOPE, '<not specified>', 'TOOL_ERROR'])
/** An agent that takes over is told what the others did, in the name of the user. */
const BRIEFING = /^For context:/

const CAPTURE_CONTENT =
  'set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY; if ADK still writes call_llm spans, unset ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS'

/** Google's Agent Development Kit, in both of its schemas, and under OpenInference's instrumentor. */
export const googleAdk: Convention = {
  id: 'google-adk',
  marks: /^gcp\.vertex\.agent|\.google_adk$/,
  notSettings: /^gcp\.vertex\.agent\./,
  remedies: {
    arguments: CAPTURE_CONTENT,
    results: CAPTURE_CONTENT,
    questions: CAPTURE_CONTENT,
    answers: CAPTURE_CONTENT,
    'tool-definitions': CAPTURE_CONTENT,
  },

  kind(span) {
    if (!isOwn(span)) return undefined
    // It sums up the calls that ran side by side, each of which has its own span.
    if ((span.attributes['gen_ai.tool.name'] ?? span.attributes['tool.name']) === MERGED) return 'step'
    if (span.scope === INSTRUMENTOR_SCOPE) return undefined
    if (span.name.startsWith('agent_run [')) return 'agent'
    return span.name === 'call_llm' ? 'model' : (genAi.kind(span) ?? 'step')
  },

  mend(span) {
    if (!isOwn(span)) return span
    // Some releases name Gemini as the provider of any model.
    const isOthers = !/gem(ini|ma)/.test(textAt(span.attributes, 'gen_ai.request.model') ?? '')
    const isWrong = (key: string, value: Json): boolean => isOthers && key === 'gen_ai.system' && value === 'gemini'
    return {
      ...span,
      statusMessage: PLACEHOLDERS.has(span.statusMessage) ? null : span.statusMessage,
      attributes: without(span.attributes, (key, value) => PLACEHOLDERS.has(value) || isWrong(key, value)),
    }
  },

  read(span, kind) {
    if (!isOwn(span)) return {}
    return {
      sessionId: textAt(span.attributes, `${SCOPE}.session_id`),
      agent: /^agent_run \[(.+)\]$/.exec(span.name)?.[1],
      ...(kind === 'tool' ? readTool(span.attributes) : kind === 'model' ? readModel(span) : {}),
    }
  },

  /** In the first schema a call's span stays open while its tools run, and the span around it has the fuller counts. */
  tell(records) {
    const spans = inOrderOfTime(records.filter((record) => isOwn(record) && !record.log))
    const byId = new Map(spans.map((span) => [span.spanId, span]))
    const children = groupBy(spans, ({ parentSpanId }) => parentSpanId)
    return spans.flatMap((span): Told[] => {
      const parent = byId.get(span.parentSpanId ?? '')
      const outer = span.name.startsWith('generate_content') && parent?.name === 'call_llm' ? parent : undefined
      if (!outer && span.name !== 'call_llm') return []
      const next = children.get(span.spanId)?.find(({ name }) => /^(execute_tool|invoke_agent|agent_run)/.test(name))
      const isOnly =
        outer && children.get(outer.spanId)?.filter(({ name }) => name.startsWith('generate_content')).length === 1
      const usage = isOnly ? readUsage(outer.attributes) : undefined
      return next || usage ? [{ by: span, kind: 'model', endNs: next?.startNs, facts: { usage } }] : []
    })
  },
}

function isOwn({ scope, attributes }: Span): boolean {
  return scope === SCOPE || scope === INSTRUMENTOR_SCOPE || `${SCOPE}.event_id` in attributes
}

function readTool(attributes: Attributes): SpanFacts {
  const [given, returned] = [attributes[`${SCOPE}.tool_call_args`], attributes[`${SCOPE}.tool_response`]]
  // Both are `{}` when content is not captured.
  if (given === '{}' && returned === '{}') return {}
  const instrumented = objectIn(attributes['output.value'])
  return {
    arguments: payloadText(given),
    result: resultIn(returned ?? attributes['gen_ai.tool.call.result'] ?? instrumented.response),
  }
}

/** Whatever a tool returns that is no dict is put in one, under `result`. */
function resultIn(sent: Json | undefined): string | undefined {
  const value = structured(sent)
  if (!isObject(value) || Object.keys(value).join() !== 'result') return payloadText(sent)
  return value.result === '<not specified>' ? undefined : (payloadText(value.result) ?? 'null')
}

function readModel(span: Span): SpanFacts {
  const { attributes, scope, events } = span
  const general = (scope === INSTRUMENTOR_SCOPE ? openInference : genAi).read(span, 'model')
  const request = objectIn(attributes[`${SCOPE}.llm_request`])
  const response = responseOf(attributes)
  const config = objectIn(request.config)
  const history = readConversation(request.contents, 'user')
  const instruction = config.system_instruction ?? config.systemInstruction
  const instructions = readContent(isObject(instruction) ? instruction.parts : instruction, 'system')
  const code = textAt(response, 'error_code')
  return {
    userId: textAt(detailsIn(events), 'user.id'),
    responseModel: textAt(response, 'model_version'),
    input: (general.input ?? (history && [...instructions, ...history]))?.map(asMeant),
    output: general.output ?? readConversation(response.content, 'assistant'),
    finishReason: finishReasonOf(response.finish_reason),
    toolDefinitions: config.tools ? JSON.stringify(config.tools) : undefined,
    usage: readUsage(attributes),
    // A reply that was cut off or filtered has its finish reason here too.
    error: code && !finishReasonOf(code) ? (textAt(response, 'error_message') ?? code) : undefined,
  }
}

function responseOf(attributes: Attributes): JsonObject {
  return objectIn(attributes[`${SCOPE}.llm_response`] ?? attributes['output.value'])
}

function asMeant(part: Part): Part {
  if (part.type === 'result') return { ...part, text: resultIn(part.text) ?? part.text }
  return part.type === 'text' && part.role === 'user' && BRIEFING.test(part.text) ? { ...part, role: 'tool' } : part
}

/** Gemini counts reasoning apart from the reply, and other backends within it. The total tells which. */
function readUsage(attributes: Attributes): Usage | undefined {
  const counts = objectIn(responseOf(attributes).usage_metadata)
  const reported = usageAt(counts, {
    inputTokens: ['prompt_token_count'],
    outputTokens: ['candidates_token_count'],
    cachedInputTokens: ['cached_content_token_count'],
    cacheWriteTokens: [],
  })
  const general = usageAt(attributes, GEN_AI_USAGE)
  // Releases that write this key have counted the reasoning in already.
  if (general && 'gen_ai.usage.reasoning.output_tokens' in attributes) return general
  const usage = reported ? { ...reported, cacheWriteTokens: general?.cacheWriteTokens ?? null } : general
  const reasoning = numberAt(
    { ...attributes, ...counts },
    'thoughts_token_count',
    'gen_ai.usage.experimental.reasoning_tokens',
  )
  if (!usage || !reasoning) return usage
  const total = numberAt(counts, 'total_token_count')
  const isApart = total
    ? total > (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0)
    : /^(models\/)?gemini-/.test(textAt(attributes, 'gen_ai.request.model') ?? '')
  return isApart ? { ...usage, outputTokens: (usage.outputTokens ?? 0) + Math.round(reasoning) } : usage
}
