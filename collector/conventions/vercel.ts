import { isObject } from '../../store/json.ts'
import type { Attributes, SpanKind } from '../../store/span.ts'
import {
  finishReasonOf,
  identityAt,
  objectIn,
  payloadText,
  structured,
  textAt,
  type UsageKeys,
  usageAt,
} from './attributes.ts'
import type { Convention, Part, SpanFacts } from './convention.ts'
import { readCall, readContent, readConversation } from './messages.ts'

const usage = (...names: string[]): string[] => names.map((name) => `ai.usage.${name}`)
const USAGE: UsageKeys = {
  inputTokens: usage('inputTokens', 'promptTokens', 'tokens'),
  outputTokens: usage('outputTokens', 'completionTokens'),
  cachedInputTokens: usage('inputTokenDetails.cacheReadTokens', 'cachedInputTokens'),
  cacheWriteTokens: usage('inputTokenDetails.cacheWriteTokens'),
}

const METADATA_PREFIXES = ['ai.telemetry.metadata.', 'ai.settings.context.', 'ai.settings.runtimeContext.']

/** The Vercel AI SDK's `ai.*`. Version 7 can write GenAI spans instead, and then only its metadata is read here. */
export const vercel: Convention = {
  id: 'vercel-ai',
  marks: /^ai\./,
  notSettings:
    /^ai\.(?!(telemetry\.metadata|settings)\.(?!.*(session|user|conversation|thread|chat)))|^(operation|resource)\.name$/,
  remedies: {
    arguments: 'leave recordOutputs on in the telemetry settings of the call',
    results: 'leave recordOutputs on in the telemetry settings of the call',
    questions: 'leave recordInputs on in the telemetry settings of the call',
    answers: 'leave recordOutputs on in the telemetry settings of the call',
    'tool-definitions': 'leave recordInputs on in the telemetry settings of the call',
    tokens: 'have the provider report usage; a streamed call may need includeUsage',
    'cache-tokens': 'upgrade the AI SDK: version 5 reports them for streamed calls only',
  },

  kind({ attributes }): SpanKind | undefined {
    const operation = textAt(attributes, 'ai.operationId')
    if (!operation) return undefined
    if (operation === 'ai.toolCall') return 'tool'
    if (/\.do(Generate|Stream)$/.test(operation)) return 'model'
    if (operation.endsWith('.doEmbed')) return 'embedding'
    return /^ai\.(generate|stream)(Text|Object)$/.test(operation) ? 'agent' : 'step'
  },

  read({ attributes }, kind) {
    const keys = Object.keys(attributes)
    const prefix = METADATA_PREFIXES.find((known) => keys.some((key) => key.startsWith(known)))
    const identity = prefix ? identityAt(attributes, prefix) : {}
    if (!('ai.operationId' in attributes)) return identity
    return {
      ...identity,
      agent: textAt(attributes, 'ai.telemetry.functionId'),
      ...(kind === 'tool' ? readTool(attributes) : readModel(attributes)),
    }
  },
}

function readTool(attributes: Attributes): SpanFacts {
  return {
    tool: textAt(attributes, 'ai.toolCall.name'),
    toolCallId: textAt(attributes, 'ai.toolCall.id'),
    arguments: payloadText(attributes['ai.toolCall.args'] ?? attributes['ai.toolCall.input']),
    result: payloadText(attributes['ai.toolCall.result'] ?? attributes['ai.toolCall.output']),
  }
}

function readModel(attributes: Attributes): SpanFacts {
  return {
    responseModel: textAt(attributes, 'ai.response.model'),
    requestModel: textAt(attributes, 'ai.model.id'),
    // It names the API too, as in `openai.chat`.
    provider: textAt(attributes, 'ai.model.provider')?.split('.')[0],
    usage: usageAt(attributes, USAGE),
    finishReason: finishReasonOf(attributes['ai.response.finishReason']),
    input: readConversation(structured(attributes['ai.prompt.messages']), 'user') ?? readPrompt(attributes),
    output: readResponse(attributes),
    toolDefinitions: attributes['ai.prompt.tools'],
  }
}

function readPrompt(attributes: Attributes): Part[] | undefined {
  const { system, prompt, messages } = objectIn(attributes['ai.prompt'])
  const said = messages ?? prompt
  if (said === undefined) return undefined
  return [...readContent(system, 'system'), ...(readConversation(said, 'user') ?? readContent(said, 'user'))]
}

function readResponse(attributes: Attributes): Part[] | undefined {
  const text = attributes['ai.response.text'] ?? attributes['ai.response.object']
  const calls = structured(attributes['ai.response.toolCalls'])
  if (text === undefined && calls === undefined) return undefined
  return [...[calls].flat().filter(isObject).map(readCall), ...readContent(text, 'assistant')]
}
