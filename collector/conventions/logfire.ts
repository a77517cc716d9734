import { isObject, type Json } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import {
  finishReasonOf,
  inOrderOfTime,
  numberAt,
  objectIn,
  payloadText,
  structured,
  textAt,
  without,
} from './attributes.ts'
import type { Convention, Part, SpanFacts, Told } from './convention.ts'
import { genAi } from './genai.ts'
import { readContent, readConversation, readRequest } from './messages.ts'
import { readProviderUsage } from './usage.ts'

const TYPE = 'logfire.span_type'
const ERROR_LEVEL = 17
const AGENTS_SCOPE = 'logfire.openai_agents'
const SCRUBBED = /^\[Scrubbed due to '[^']*'\]$/
const REPLY_KEYS = ['response_data', 'gen_ai.output.messages', 'gen_ai.usage.input_tokens']

/** The spans of the OpenAI Agents SDK, by how their names begin. */
const AGENTS_KINDS: [RegExp, SpanKind][] = [
  [/^Agent run:/, 'agent'],
  [/^Function:/, 'tool'],
  [/^(Responses API|Chat completion) with/, 'model'],
]

const UNSCRUB =
  'Logfire scrubs values that look secret: keep them with ScrubbingOptions(callback=...) in logfire.configure()'
const KEEP = `with the Agents SDK, leave trace_include_sensitive_data on. ${UNSCRUB}`

/** Logfire's SDK, and its instrumentation of OpenAI, Anthropic and the OpenAI Agents SDK. */
export const logfire: Convention = {
  id: 'logfire',
  marks: /^logfire\./,
  notSettings:
    /^(logfire\.(?!version$)|(request_data|response_data|async|duration|operation\.cost|agent_trace_id|group_id|response_id)$)/,
  remedies: { arguments: KEEP, results: KEEP, questions: KEEP, answers: KEEP },

  kind(span) {
    const { attributes, scope, name } = span
    if (isMarker(span)) return 'other'
    if (scope === AGENTS_SCOPE) return AGENTS_KINDS.find(([opening]) => opening.test(name))?.[1] ?? 'step'
    if (!isClientCall(span)) return undefined
    if (opensStream(span)) return 'step'
    return (
      genAi.kind(span) ??
      (/^Embedding/.test(name) ? 'embedding' : 'prompt' in objectIn(attributes.request_data) ? 'step' : 'model')
    )
  },

  // One mark stands for whatever was scrubbed, as for every session id, and a placeholder repeats its span.
  mend(span) {
    if (!(TYPE in span.attributes || 'logfire.scrubbed' in span.attributes)) return span
    const isPending = span.attributes[TYPE] === 'pending_span'
    const isUnwanted = (key: string, value: Json): boolean =>
      isPending ? key !== TYPE : typeof value === 'string' && SCRUBBED.test(value)
    return { ...span, attributes: without(span.attributes, isUnwanted) }
  },

  read(span, kind) {
    if (!(TYPE in span.attributes)) return {}
    const { attributes, name, scope } = span
    const failed = (numberAt(attributes, 'logfire.level_num') ?? 0) >= ERROR_LEVEL
    return {
      isMarker: isMarker(span) || undefined,
      // The name is a template, and the message has it filled in.
      title: name.includes('{') ? textAt(attributes, 'logfire.msg') : undefined,
      error: failed ? '' : undefined,
      costUsd: kind === 'model' ? numberAt(attributes, 'operation.cost') : undefined,
      ...(scope === AGENTS_SCOPE
        ? readAgentsSpan(attributes, kind)
        : isClientCall(span)
          ? readClientCall(span, kind)
          : {}),
    }
  },

  /** A streamed call is logged whole once it ends. It began with the span that opened the stream. */
  tell(records) {
    const opened: Span[] = []
    return inOrderOfTime(records.filter(isClientCall)).flatMap((span): Told[] => {
      if (opensStream(span)) opened.push(span)
      if (span.attributes[TYPE] !== 'log') return []
      const index = opened.findLastIndex(
        (other) => other.parentSpanId === span.parentSpanId && requestOf(other) === requestOf(span),
      )
      const [opener] = index < 0 ? [] : opened.splice(index, 1)
      return opener ? [{ by: span, kind: 'model', startNs: opener.startNs, facts: {} }] : []
    })
  },
}

function isClientCall({ attributes, scope }: Span): boolean {
  return 'request_data' in attributes && scope !== AGENTS_SCOPE && ['span', 'log'].includes(String(attributes[TYPE]))
}

/** Logfire sends its logs as spans, and may announce each span that starts with another. */
function isMarker(span: Span): boolean {
  return span.attributes[TYPE] === 'pending_span' || (span.attributes[TYPE] === 'log' && !isClientCall(span))
}

function opensStream({ attributes, status }: Span): boolean {
  return attributes[TYPE] === 'span' && status !== 'error' && !REPLY_KEYS.some((key) => key in attributes)
}

function requestOf({ attributes }: Span): string | undefined {
  return textAt(attributes, 'gen_ai.input.messages', 'request_data')
}

/** Its first format has the provider's own request and reply. The GenAI attributes go first wherever they are sent. */
function readClientCall(span: Span, kind: SpanKind): SpanFacts {
  if (kind !== 'model' && kind !== 'embedding') return {}
  const { attributes } = span
  const [request, response] = [objectIn(attributes.request_data), objectIn(attributes.response_data)]
  const events = [structured(attributes.events)].flat().filter(isObject)
  const told = readConversation(events, 'user')
  const asked = told?.slice(
    0,
    told.findLastIndex((part) => part.type === 'result' || (part.type === 'text' && part.role !== 'assistant')) + 1,
  )
  const general = genAi.read(span, kind)
  return {
    requestModel: textAt(request, 'model'),
    usage: general.usage ?? readProviderUsage(response.usage),
    toolDefinitions: general.toolDefinitions ?? (request.tools ? JSON.stringify(request.tools) : undefined),
    input: general.input ?? readRequest(request) ?? asked,
    output:
      general.output ??
      readConversation(response, 'assistant')?.map(unwrapInput) ??
      ('combined_chunk_content' in response
        ? readContent(response.combined_chunk_content, 'assistant')
        : told?.slice(asked?.length)),
  }

  /** It puts the arguments of Anthropic's calls under `input`. */
  function unwrapInput(part: Part): Part {
    if (part.type !== 'call' || !span.name.startsWith('Message with')) return part
    return { ...part, arguments: payloadText(objectIn(part.arguments).input) ?? part.arguments }
  }
}

function readAgentsSpan(attributes: Attributes, kind: SpanKind): SpanFacts {
  const sent = (key: string): Json | undefined => (attributes[key] === 'null' ? undefined : attributes[key])
  const name = textAt(attributes, 'name')
  const failure = objectIn(attributes.error)
  const error = textAt(objectIn(failure.data), 'error') ?? textAt(failure, 'message')
  if (kind === 'tool') {
    const result = payloadText(sent('output'))
    const cause = error?.endsWith('details are redacted.') ? (result ?? error) : error
    return { tool: name, arguments: payloadText(sent('input')), result, error: cause }
  }
  if (kind !== 'model')
    return { agent: kind === 'agent' ? name : undefined, sessionId: payloadText(sent('group_id')), error }
  const response = objectIn(attributes.response)
  const input = structured(sent('raw_input') ?? sent('input')) ?? null
  return {
    error,
    input: readRequest({ instructions: response.instructions ?? null, input }),
    output: readConversation(response.output ?? structured(sent('output')), 'assistant'),
    finishReason: finishReasonOf(objectIn(response.incomplete_details).reason),
    toolDefinitions: response.tools ? JSON.stringify(response.tools) : sent('tools'),
  }
}
