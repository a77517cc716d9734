import { isObject } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import type { Role } from '../../store/turn.ts'
import {
  finishReasonOf,
  listAt,
  numberAt,
  payloadText,
  structured,
  textAt,
  type UsageKeys,
  usageAt,
} from './attributes.ts'
import type { Convention, Part, SpanFacts } from './convention.ts'
import { detailsIn, finishReasonIn, inputIn, instructionsIn, outputIn } from './genai-events.ts'
import { blocksOrText, readConversation, readMessages } from './messages.ts'

const KINDS = new Map<string, SpanKind>([
  ['chat', 'model'],
  ['generate_content', 'model'],
  ['text_completion', 'model'],
  ['embeddings', 'embedding'],
  ['execute_tool', 'tool'],
  ['invoke_agent', 'agent'],
  ['invoke_workflow', 'agent'],
  ['retrieval', 'retrieval'],
])

const usage = (...names: string[]): string[] => names.map((name) => `gen_ai.usage.${name}`)
export const GEN_AI_USAGE: UsageKeys = {
  inputTokens: usage('input_tokens', 'prompt_tokens'),
  outputTokens: usage('output_tokens', 'completion_tokens'),
  cachedInputTokens: usage(
    'cache_read.input_tokens',
    'cache_read_input_tokens',
    'input_cached_tokens',
    'cache_read_tokens',
  ),
  cacheWriteTokens: usage(
    'cache_creation.input_tokens',
    'cache_write.input_tokens',
    'cache_creation_input_tokens',
    'cache_write_input_tokens',
    'cache_write_tokens',
  ),
}

export const PROVIDER_KEYS = ['gen_ai.provider.name', 'gen_ai.system']

const CAPTURE_CONTENT =
  'many instrumentations need OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT for that, and some an exporter of logs too'

/** OpenTelemetry's GenAI conventions, under their current and their older names. */
export const genAi: Convention = {
  id: 'gen-ai',
  marks: /^gen_ai\./,
  notSettings: /^gen_ai\.(?!request\.(?!model)|agent\.version|prompt\.(name|version)|provider)/,
  remedies: {
    arguments: `set gen_ai.tool.call.arguments on tool spans; ${CAPTURE_CONTENT}`,
    results: `set gen_ai.tool.call.result on tool spans; ${CAPTURE_CONTENT}`,
    questions: `set gen_ai.input.messages on model spans; ${CAPTURE_CONTENT}`,
    answers: `set gen_ai.output.messages on model spans; ${CAPTURE_CONTENT}`,
    'tool-definitions': 'set gen_ai.tool.definitions on model spans',
    'finish-reasons': 'set gen_ai.response.finish_reasons on model spans',
    tokens: 'set gen_ai.usage.input_tokens and gen_ai.usage.output_tokens on model spans',
    'cache-tokens': 'set gen_ai.usage.cache_read.input_tokens on model spans, also when it is 0',
  },

  kind({ attributes }) {
    const operation = textAt(attributes, 'gen_ai.operation.name')
    if (operation) return KINDS.get(operation) ?? 'step'
    // Older senders name no operation. A model's name alone proves nothing, as frameworks put it on every span.
    if (textAt(attributes, 'gen_ai.tool.name')) return 'tool'
    const prompted = 'gen_ai.prompt' in attributes || 'gen_ai.prompt.0.content' in attributes
    const hasModel = textAt(attributes, 'gen_ai.request.model', 'gen_ai.response.model')
    return hasModel && (prompted || usageAt(attributes, GEN_AI_USAGE)) ? 'model' : undefined
  },

  read(span, kind) {
    const facts = kind === 'tool' ? readTool(span.attributes) : readModel(span, kind)
    facts.sessionId = textAt(span.attributes, 'gen_ai.conversation.id')
    facts.agent = textAt(span.attributes, 'gen_ai.agent.name', 'gen_ai.workflow.name')
    return facts
  },
}

function readTool(attributes: Attributes): SpanFacts {
  return {
    tool: textAt(attributes, 'gen_ai.tool.name'),
    toolCallId: textAt(attributes, 'gen_ai.tool.call.id', 'gen_ai.tool.call_id'),
    arguments: payloadText(attributes['gen_ai.tool.call.arguments']),
    result: payloadText(attributes['gen_ai.tool.call.result']),
    error: attributes['gen_ai.tool.status'] === 'error' ? '' : undefined,
  }
}

/** The attributes go first: events are read only for what those lack. */
function readModel({ attributes: own, events }: Span, kind: SpanKind): SpanFacts {
  const attributes = kind === 'model' && events.length > 0 ? { ...detailsIn(events), ...own } : own
  const instructions = readMessages(own['gen_ai.system_instructions'], 'system') ?? instructionsIn(events)
  const input =
    readMessages(own['gen_ai.input.messages'], 'user') ?? readOlder(own, 'gen_ai.prompt', 'user') ?? inputIn(events)
  const output = structured(own['gen_ai.output.messages'])
  return {
    responseModel: textAt(attributes, 'gen_ai.response.model'),
    requestModel: textAt(attributes, 'gen_ai.request.model'),
    provider: textAt(attributes, ...PROVIDER_KEYS),
    usage: usageAt(own, GEN_AI_USAGE) ?? usageAt(attributes, GEN_AI_USAGE),
    toolDefinitions: attributes['gen_ai.tool.definitions'],
    costUsd: numberAt(attributes, 'gen_ai.usage.cost'),
    finishReason: finishReasonOf(
      attributes['gen_ai.response.finish_reasons'] ??
        [output].flat().findLast(isObject)?.finish_reason ??
        attributes['gen_ai.completion.0.finish_reason'] ??
        finishReasonIn(events),
    ),
    input: instructions ? withInstructions(instructions, input ?? []) : input,
    output: readMessages(output, 'assistant') ?? readOlder(own, 'gen_ai.completion', 'assistant') ?? outputIn(events),
  }
}

/** Some senders give the instructions twice: on their own, and as the first message. */
function withInstructions(instructions: Part[], input: Part[]): Part[] {
  const isRepeated = JSON.stringify(instructions) === JSON.stringify(input.slice(0, instructions.length))
  return isRepeated ? input : [...instructions, ...input]
}

/** Either one key for each field of each message, or all of them under the key itself. */
function readOlder(attributes: Attributes, key: string, role: Role): Part[] | undefined {
  const messages = listAt(attributes, key).map((message) => ({
    role: message.role ?? role,
    content: readConversation(structured(message.content), role)
      ? (structured(message.content) ?? null)
      : blocksOrText(message.content),
    tool_call_id: message.tool_call_id ?? null,
    function_call: message['function_call.name']
      ? { name: message['function_call.name'], arguments: message['function_call.arguments'] ?? null }
      : null,
    tool_calls: listAt(message, 'tool_calls').map((call) => ({
      id: call.id ?? null,
      name: call.name ?? call['function.name'] ?? null,
      arguments: call.arguments ?? call['function.arguments'] ?? null,
    })),
  }))
  return readConversation(messages, role) ?? readMessages(attributes[key], role)
}
