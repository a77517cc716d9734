import { groupBy } from '../../store/group.ts'
import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import type { Role, Usage } from '../../store/turn.ts'
import {
  finishReasonOf,
  identityAt,
  listAt,
  numberAt,
  objectIn,
  payloadText,
  structured,
  textAt,
  type UsageKeys,
  usageAt,
  without,
} from './attributes.ts'
import type { Convention, Part, SpanFacts, Told } from './convention.ts'
import { readContent, readConversation, readMessages } from './messages.ts'

const KIND_KEY = 'openinference.span.kind'
const HIDDEN = '__REDACTED__'
export const PROJECT_KEY = 'openinference.project.name'

const KINDS = new Map<string, SpanKind>([
  ['AGENT', 'agent'],
  ['LLM', 'model'],
  ['EMBEDDING', 'embedding'],
  ['TOOL', 'tool'],
  ['RETRIEVER', 'retrieval'],
  ['RERANKER', 'retrieval'],
])

const USAGE: UsageKeys = {
  inputTokens: ['llm.token_count.prompt'],
  outputTokens: ['llm.token_count.completion'],
  cachedInputTokens: ['llm.token_count.prompt_details.cache_read'],
  cacheWriteTokens: ['llm.token_count.prompt_details.cache_write'],
}

/** The same in a raw reply, in the words of Chat Completions, of the Responses API and of LangChain. */
const RAW_USAGE: UsageKeys = {
  inputTokens: ['prompt_tokens', 'input_tokens'],
  outputTokens: ['completion_tokens', 'output_tokens'],
  cachedInputTokens: ['cached_tokens', 'cache_read'],
  cacheWriteTokens: ['cache_write_tokens', 'cache_creation'],
}

/** As a result it would equal every other. It is kept, to part the calls before it from those after. */
const HIDDEN_RESULT: Part = { type: 'text', role: 'tool', text: '' }

/** How the OpenAI Agents SDK for Python wraps a tool's error. */
const WRAPPED_ERROR = /^Error running tool[^:]*: \{.*?'error': (['"])(.*)\1\}$/s

/** To keep a full span's kind and session, the instrumentation evicts a few of its first attributes. */
const FEW_MESSAGES = 4

export const openInference: Convention = {
  id: 'openinference',
  marks: /^openinference\.span\.kind$/,
  notSettings: /^(input\.|output\.|openinference\.|llm\.(?!provider|prompt_template\.version))/,
  remedies: {
    arguments: 'set input.value on tool spans, and unset OPENINFERENCE_HIDE_INPUTS',
    results:
      'set output.value on tool spans, and unset OPENINFERENCE_HIDE_OUTPUTS, OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_INPUT_TEXT',
    questions: 'unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_INPUT_MESSAGES and OPENINFERENCE_HIDE_INPUT_TEXT',
    answers: 'unset OPENINFERENCE_HIDE_OUTPUTS, OPENINFERENCE_HIDE_OUTPUT_MESSAGES and OPENINFERENCE_HIDE_OUTPUT_TEXT',
    'tool-definitions': 'set llm.tools.N.tool.json_schema on model spans',
    'finish-reasons': 'set llm.finish_reason on model spans, or upgrade the instrumentation',
    tokens: 'set llm.token_count.prompt and .completion on model spans; a streamed call must ask for its usage',
    'cache-tokens': 'set llm.token_count.prompt_details.cache_read on model spans, also when it is 0',
  },

  kind({ attributes }) {
    const kind = textAt(attributes, KIND_KEY)
    return kind ? (KINDS.get(kind.toUpperCase()) ?? 'step') : undefined
  },

  read(span, kind) {
    if (!(KIND_KEY in span.attributes)) return {}
    const attributes = withoutHidden(span.attributes)
    const metadata = objectIn(attributes.metadata)
    const named = identityAt(metadata)
    return {
      sessionId: textAt(attributes, 'session.id') ?? named.sessionId,
      userId: textAt(attributes, 'user.id') ?? named.userId,
      agent: agentOf(span, attributes) ?? textAt(metadata, 'lc_agent_name'),
      ...(kind === 'tool'
        ? readTool(attributes, span.statusMessage)
        : kind === 'agent' || kind === 'step'
          ? readStep(attributes)
          : {}),
      ...(kind === 'model' || kind === 'embedding' || kind === 'agent' ? readSpending(attributes) : {}),
      ...(kind === 'model' ? readExchange(span, attributes) : {}),
    }
  },

  tell(records) {
    const silenced = records.filter((span) => isModelCall(span) && hasLostReply(span))
    if (silenced.length === 0) return []
    const byId = new Map(records.map((span) => [span.spanId, span]))
    const siblings = groupBy(records.filter(isModelCall), ({ parentSpanId }) => parentSpanId)
    return silenced.flatMap((span): Told[] => {
      const step = siblings.get(span.parentSpanId)?.length === 1 ? byId.get(span.parentSpanId ?? '') : undefined
      const facts = step && readReplyOfStep(step.attributes)
      return facts ? [{ by: span, kind: 'model', facts }] : []
    })
  },
}

/** The Claude Agent SDK names every sub-agent after the tool that starts it, which is no name for the turn's agent. */
function agentOf({ scope }: Span, attributes: Attributes): string | undefined {
  const name = textAt(attributes, 'agent.name')
  return scope.endsWith('.claude_agent_sdk') && (name === 'Agent' || name === 'Task') ? undefined : name
}

/** Content that the sender hides is replaced by a mark, which would make all calls look alike. */
function withoutHidden(attributes: Attributes): Attributes {
  for (const key in attributes)
    if (attributes[key] === HIDDEN) return without(attributes, (_, value) => value === HIDDEN)
  return attributes
}

function readTool(attributes: Attributes, statusMessage: string | null): SpanFacts {
  // LangChain returns a whole tool message, whose call id would make equal results differ.
  const output = structured(attributes['output.value'])
  const [wrapped, ...others] = isObject(output) ? (readConversation(output, 'tool') ?? []) : []
  const message = wrapped?.type === 'result' && wrapped.id && others.length === 0 ? wrapped : undefined
  const result = message ? message.text : payloadText(attributes['output.value'])
  const cause = WRAPPED_ERROR.exec(statusMessage ?? '')?.[2]
  return {
    tool: textAt(attributes, 'tool.name', 'tool_call.function.name'),
    toolCallId: textAt(attributes, 'tool.id', 'tool_call.id') ?? message?.id,
    arguments: payloadText(attributes['input.value'] ?? attributes['tool_call.function.arguments']),
    result,
    error: message?.failed ? message.text : cause?.endsWith('details are redacted.') ? (result ?? cause) : cause,
  }
}

function readStep(attributes: Attributes): SpanFacts {
  const said = (key: string, role: Role): Part[] | undefined => {
    const value = structured(attributes[key])
    return typeof value === 'string' ? readContent(value, role) : readConversation(value, role)
  }
  const [input, output] = [said('input.value', 'user'), said('output.value', 'assistant')]
  return {
    input,
    output,
    rawInput: input ? undefined : payloadText(attributes['input.value']),
    rawOutput: output ? undefined : payloadText(attributes['output.value']),
  }
}

function readSpending(attributes: Attributes): SpanFacts {
  const responseModel = textAt(attributes, 'llm.model_name', 'embedding.model_name')
  return {
    responseModel,
    requestModel: textAt(objectIn(attributes['llm.invocation_parameters']), 'model'),
    provider: textAt(attributes, 'llm.provider', 'llm.system'),
    usage: usageAt(attributes, USAGE),
    costUsd: numberAt(attributes, 'llm.cost.total'),
  }
}

/** A long chat loses attributes to the SDK's limit, while the raw request and reply may still have all of it. */
function readExchange(span: Span, shown: Attributes): SpanFacts {
  const reply = objectIn(shown['output.value'])
  const listed = listAt(shown, 'llm.tools').map((entry) => entry['tool.json_schema'] ?? null)
  const facts = {
    input: readInput(span, shown),
    output: readOutput(span, shown),
    requestId: textAt(reply, 'id'),
    previousRequestId: textAt(objectIn(shown['llm.invocation_parameters']), 'previous_response_id'),
    finishReason: finishReasonOf(
      objectIn(reply.incomplete_details).reason ?? shown['llm.finish_reason'] ?? finishReasonIn(reply),
    ),
    toolDefinitions: listed,
  }
  if (!span.extras.droppedAttributes) return { ...facts, usage: withCache(usageAt(shown, USAGE), reply) }
  const holders = [objectIn(shown['input.value']), reply, objectIn(shown['llm.invocation_parameters'])]
  return {
    ...facts,
    toolDefinitions: holders.map(({ tools }) => tools).find(Array.isArray) ?? listed,
    usage: usageIn(reply) ?? usageAt(shown, USAGE),
  }
}

/** Some instrumentations leave the cached tokens out of the flattened counts. */
function withCache(flat: Usage | undefined, reply: JsonObject): Usage | undefined {
  const raw = flat?.cachedInputTokens === null ? usageIn(reply) : undefined
  return raw && raw.inputTokens === flat?.inputTokens ? raw : flat
}

function readInput(span: Span, shown: Attributes): Part[] | undefined {
  const entries = listAt(span.attributes, 'llm.input_messages')
  // Text that was hidden in the flattened messages is not fetched back from the raw ones.
  const sent = entries.some(isHidden) ? undefined : shown['input.value']
  if (!span.extras.droppedAttributes) return readFlat(entries, 'user') ?? readRaw(sent, 'user')
  const flat = readFlat(entries.filter(hasRole), 'user')
  const raw = readConversation(structured(sent), 'user')
  // The start of a list alone would pass an old question off as the one in hand.
  if (!raw) return hasLostEnd(span) ? undefined : flat
  // The Agents SDK keeps the instructions out of the raw request.
  return raw.some(isInstruction) ? raw : [...(flat ?? []).filter(isInstruction), ...raw]
}

function readOutput(span: Span, shown: Attributes): Part[] | undefined {
  const entries = listAt(span.attributes, 'llm.output_messages')
  const flat = readFlat(entries, 'assistant')
  const raw = (): Part[] | undefined => readRaw(shown['output.value'], 'assistant')
  // An empty list would say that the model gave no answer.
  const known = flat?.length ? flat : undefined
  if (entries.some(isHidden)) return known
  return span.extras.droppedAttributes ? (raw() ?? known) : (flat ?? raw())
}

function readFlat(entries: Attributes[], role: Role): Part[] | undefined {
  const messages = entries.map((entry) =>
    isHidden(entry) && isResult(entry)
      ? [HIDDEN_RESULT]
      : readConversation(unflatten(withoutHidden(entry), role), role),
  )
  return messages.some(Boolean) ? messages.flatMap((parts) => parts ?? []) : undefined
}

function readRaw(raw: Json | undefined, role: Role): Part[] | undefined {
  const value = structured(raw)
  const isResponse = isObject(value) && value.object === 'response'
  return readConversation(value, role) ?? (isResponse ? [] : readMessages(raw, role))
}

function isHidden(entry: Attributes): boolean {
  for (const key in entry) if (entry[key] === HIDDEN && /\.(content|text)$/.test(key)) return true
  return false
}

function isResult(entry: Attributes): boolean {
  return 'message.tool_call_id' in entry || entry['message.role'] === 'tool'
}

function hasRole(entry: Attributes): boolean {
  return 'message.role' in entry
}

function isInstruction(part: Part): boolean {
  return part.type === 'text' && part.role === 'system'
}

function isModelCall({ attributes }: Span): boolean {
  return textAt(attributes, KIND_KEY)?.toUpperCase() === 'LLM'
}

/** Of a reply's flattened attributes, the counts and the finish reason are written last. */
function hasLostReply({ attributes, extras }: Span): boolean {
  return (
    Boolean(extras.droppedAttributes) &&
    !('output.value' in attributes) &&
    !('llm.finish_reason' in attributes && usageAt(attributes, USAGE))
  )
}

/** Some SDKs refuse new attributes and some evict old ones, and older instrumentations write the last message first. */
function hasLostEnd(span: Span): boolean {
  const indexes = Object.keys(span.attributes).flatMap((key) => /^llm\.input_messages\.(\d+)/.exec(key)?.[1] ?? [])
  const [first, last] = [Number(indexes[0]), Number(indexes.at(-1))]
  const hasReply = Object.keys(span.attributes).some((key) => /^llm\.(output_messages|token_count)\./.test(key))
  return first > last || (first <= FEW_MESSAGES && !hasReply)
}

/** A LangGraph node hands on the model's message whole, and is not flattened, so it has what its model call lost. */
function readReplyOfStep(attributes: Attributes): SpanFacts | undefined {
  const message = langChainRepliesIn(structured(attributes['output.value'])).at(-1)
  const id = message && textAt(message, 'id')
  // A node may also hand on the messages that it was given.
  if (!message || !id || textAt(attributes, 'input.value')?.includes(id)) return undefined
  return {
    output: readConversation({ ...message, role: 'assistant' }, 'assistant'),
    usage: usageIn(message),
    finishReason: finishReasonOf(finishReasonIn(message)),
  }
}

function langChainRepliesIn(value: Json | undefined): JsonObject[] {
  if (isObject(value) && isObject(value.usage_metadata)) return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(langChainRepliesIn) : []
}

function usageIn(reply: JsonObject): Usage | undefined {
  const counts = objectIn(langChainRepliesIn(reply).at(-1)?.usage_metadata ?? reply.usage)
  const details = objectIn(counts.prompt_tokens_details ?? counts.input_tokens_details ?? counts.input_token_details)
  // Anthropic's count leaves its cache out, so it is no stand-in for the flattened one.
  return 'cache_read_input_tokens' in counts ? undefined : usageAt({ ...counts, ...details }, RAW_USAGE)
}

function finishReasonIn(reply: JsonObject): string | undefined {
  const holder = [reply.choices, langChainRepliesIn(reply).at(-1)?.response_metadata].flat().find(isObject) ?? reply
  return textAt(holder, 'finish_reason', 'stop_reason') ?? (holder.status === 'completed' ? 'stop' : undefined)
}

function unflatten(entry: Attributes, role: Role): JsonObject {
  const contents = listAt(entry, 'message.contents')
    // Anthropic's instrumentation lists each call here too, without its name.
    .filter((part) => part['message_content.type'] !== 'tool_use')
    .map((part): Json => ({ type: part['message_content.type'] ?? 'text', text: part['message_content.text'] ?? null }))
  const toolCallId = entry['message.tool_call_id'] ?? null
  return {
    // Anthropic's API hands results back under the role of the user.
    role: toolCallId ? 'tool' : (entry['message.role'] ?? role),
    name: entry['message.name'] ?? null,
    content: entry['message.content'] || (contents.length > 0 ? contents : ''),
    tool_call_id: toolCallId,
    tool_calls: listAt(entry, 'message.tool_calls').map((call) => ({
      id: call['tool_call.id'] ?? null,
      name: call['tool_call.function.name'] ?? null,
      arguments: call['tool_call.function.arguments'] ?? null,
    })),
  }
}
