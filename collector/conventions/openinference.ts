import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import type { Role } from '../../store/turn.ts'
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
} from './attributes.ts'
import type { Convention, Part, SpanFacts } from './convention.ts'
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

export const openInference: Convention = {
  id: 'openinference',
  notSettings: /^(input\.|output\.|openinference\.|llm\.(?!provider|prompt_template\.version))/,
  remedies: {
    arguments: 'set input.value on tool spans, and unset OPENINFERENCE_HIDE_INPUTS',
    results: 'set output.value on tool spans, and unset OPENINFERENCE_HIDE_OUTPUTS',
    questions: 'unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_INPUT_MESSAGES',
    answers: 'unset OPENINFERENCE_HIDE_OUTPUTS and OPENINFERENCE_HIDE_OUTPUT_MESSAGES',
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
      agent: textAt(attributes, 'agent.name') ?? textAt(metadata, 'lc_agent_name'),
      ...(kind === 'tool' ? readTool(attributes) : kind === 'agent' || kind === 'step' ? readStep(attributes) : {}),
      ...(kind === 'model' || kind === 'embedding' || kind === 'agent' ? readSpending(attributes) : {}),
      ...(kind === 'model' ? readExchange({ ...span, attributes }) : {}),
    }
  },
}

/** Content that the sender hides is replaced by a mark, which would make all calls look alike. */
function withoutHidden(attributes: Attributes): Attributes {
  if (!Object.values(attributes).includes(HIDDEN)) return attributes
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== HIDDEN))
}

function readTool(attributes: Attributes): SpanFacts {
  // LangChain returns a whole tool message, whose call id would make equal results differ.
  const output = structured(attributes['output.value'])
  const [wrapped, ...others] = isObject(output) ? (readConversation(output, 'tool') ?? []) : []
  const message = wrapped?.type === 'result' && wrapped.id && others.length === 0 ? wrapped : undefined
  return {
    tool: textAt(attributes, 'tool.name', 'tool_call.function.name'),
    toolCallId: textAt(attributes, 'tool.id', 'tool_call.id') ?? message?.id,
    arguments: payloadText(attributes['input.value'] ?? attributes['tool_call.function.arguments']),
    result: message ? message.text : payloadText(attributes['output.value']),
    error: message?.failed ? message.text : undefined,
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

function readExchange({ attributes, extras }: Span): SpanFacts {
  const side = (flatKey: string, rawKey: string, role: Role): Part[] | undefined => {
    const flat = (): Part[] | undefined =>
      readConversation(
        listAt(attributes, flatKey).map((entry) => unflatten(entry, role)),
        role,
      )
    const raw = (): Part[] | undefined => readConversation(structured(attributes[rawKey]), role)
    // Long chats lose flattened messages to the SDK's limit on attributes, while the raw request has them all.
    const parts = extras.droppedAttributes ? (raw() ?? flat()) : (flat() ?? raw())
    return parts ?? readMessages(attributes[rawKey], role)
  }
  return {
    input: side('llm.input_messages', 'input.value', 'user'),
    output: side('llm.output_messages', 'output.value', 'assistant'),
    finishReason: finishReasonOf(attributes['llm.finish_reason']),
    toolDefinitions: listAt(attributes, 'llm.tools').map((entry) => entry['tool.json_schema'] ?? null),
  }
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
