import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, SpanKind } from '../../store/span.ts'
import type { Usage } from '../../store/turn.ts'
import { CHOSEN_SETTING, numberAt, objectIn, structured, textAt } from './attributes.ts'
import type { Convention, Part, SpanFacts } from './convention.ts'
import { argumentsIn, readStepFunction, readToolFunction } from './functions.ts'
import { readContent, readConversation, readMessages } from './messages.ts'

const OBSERVATION = 'langfuse.observation.'

const KINDS = new Map<string, SpanKind>([
  ['agent', 'agent'],
  ['generation', 'model'],
  ['embedding', 'embedding'],
  ['tool', 'tool'],
  ['retriever', 'retrieval'],
])

const capture = (what: string, option: string): string =>
  `give ${what}; with observe(), leave ${option} and LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED on`
const INPUT = 'captureInput (capture_input in Python)'
const OUTPUT = 'captureOutput (capture_output in Python)'

/** Langfuse's SDKs for JavaScript and Python. */
export const langfuse: Convention = {
  id: 'langfuse',
  marks: /^langfuse\./,
  notSettings: new RegExp(
    String.raw`^langfuse\.(?!(environment|release|version|observation\.prompt\.(name|version))$|(trace|observation)\.metadata\.${CHOSEN_SETTING})`,
  ),
  remedies: {
    arguments: capture('tool observations an input', INPUT),
    results: capture('tool observations an output', OUTPUT),
    questions: capture('generations an input', INPUT),
    answers: capture('generations an output', OUTPUT),
    'tool-spans': 'wrap each tool in observe() with asType: "tool" (as_type in Python)',
    'tool-definitions': 'give generations the input { messages, tools }',
    tokens: 'give generations usageDetails (usage_details in Python); a streamed call must ask for its usage',
    'cache-tokens': 'add input_cached_tokens to the usage details of generations, also when it is 0',
  },

  kind({ attributes }) {
    const type = textAt(attributes, `${OBSERVATION}type`)
    if (type) return KINDS.get(type.toLowerCase()) ?? 'step'
    return `${OBSERVATION}model.name` in attributes ? 'model' : undefined
  },

  read({ attributes }, kind) {
    const [input, output] = [attributes[`${OBSERVATION}input`], attributes[`${OBSERVATION}output`]]
    const failed = attributes[`${OBSERVATION}level`] === 'ERROR'
    return {
      sessionId: textAt(attributes, 'langfuse.session.id'),
      userId: textAt(attributes, 'langfuse.user.id'),
      ...(kind === 'tool'
        ? readToolFunction(input, output)
        : kind === 'model' || kind === 'embedding'
          ? readGeneration(attributes, kind)
          : readStepFunction(
              attributes['langfuse.trace.input'] ?? input,
              attributes['langfuse.trace.output'] ?? output,
            )),
      // The span's own status stays unset.
      ...(failed && { error: textAt(attributes, `${OBSERVATION}status_message`) ?? '' }),
    }
  },
}

function readGeneration(attributes: Attributes, kind: SpanKind): SpanFacts {
  const costs = objectIn(attributes[`${OBSERVATION}cost_details`])
  return {
    requestModel: textAt(attributes, `${OBSERVATION}model.name`),
    usage: readUsage(objectIn(attributes[`${OBSERVATION}usage_details`])),
    costUsd: numberAt(costs, 'total', 'totalCost') ?? sumOf(costs, /./),
    ...(kind === 'model' && {
      ...readRequest(argumentsIn(attributes[`${OBSERVATION}input`])),
      output: readReply(attributes[`${OBSERVATION}output`]),
    }),
  }
}

function readRequest(sent: Json | undefined): SpanFacts {
  const request = structured(sent)
  if (Array.isArray(request)) {
    // The LangChain handler lists the tools on offer as messages.
    const toolIn = (item: Json): JsonObject | undefined =>
      isObject(item) &&
      item.role === 'tool' &&
      !item.tool_call_id &&
      isObject(item.content) &&
      isDefinition(item.content)
        ? item.content
        : undefined
    const tools = request.flatMap((item) => toolIn(item) ?? [])
    const messages = request.filter((item) => !toolIn(item))
    return { input: readMessages(messages, 'user'), toolDefinitions: tools[0] && JSON.stringify(tools) }
  }
  const { tools, functions = tools, input, instructions } = isObject(request) ? request : ({} as JsonObject)
  return {
    input:
      typeof input === 'string'
        ? [...readContent(instructions, 'system'), ...readContent(input, 'user')]
        : readMessages(sent, 'user'),
    toolDefinitions: functions ? JSON.stringify(functions) : undefined,
  }
}

function isDefinition(value: JsonObject): boolean {
  return isObject(value.function) || 'input_schema' in value
}

/** A streamed reply comes without its role. */
function readReply(sent: Json | undefined): Part[] | undefined {
  const reply = structured(sent)
  return isObject(reply) && Array.isArray(reply.tool_calls)
    ? readConversation({ role: 'assistant', ...reply }, 'assistant')
    : readMessages(sent, 'assistant')
}

/**
 * Langfuse's own counts do not overlap: `input` leaves out `input_cached_tokens`, and `output` the reasoning. Where
 * `total` shows that they do, it is believed. OpenAI's usage may also be passed on as it is, with its details nested.
 */
function readUsage(details: JsonObject): Usage | undefined {
  const input = numberAt(details, 'input', 'input_tokens', 'prompt_tokens', 'promptTokens')
  const output = numberAt(details, 'output', 'output_tokens', 'completion_tokens', 'completionTokens')
  if (input === undefined && output === undefined) return undefined
  const total = numberAt(details, 'total', 'total_tokens', 'totalTokens')
  const overlap = total === (input ?? 0) + (output ?? 0)
  const whole = (count: number | undefined, others: RegExp): number | null =>
    rounded(count === undefined || overlap ? count : count + (sumOf(details, others) ?? 0))
  const nested = objectIn(details.prompt_tokens_details ?? details.input_tokens_details)
  return {
    inputTokens: whole(input, /^input_(?!tokens$|ephemeral)|^cache_(read|creation)_input_tokens$/),
    cachedInputTokens: rounded(
      sumOf(details, /^input_(\w+_)?(cached_tokens|cache_read)$|^cache_read_input_tokens$/) ??
        numberAt(nested, 'cached_tokens'),
    ),
    cacheWriteTokens: rounded(
      numberAt(details, 'input_cache_creation', 'input_cache_write_tokens', 'cache_creation_input_tokens'),
    ),
    outputTokens: whole(output, /^output_(?!tokens$)/),
  }
}

function sumOf(numbers: JsonObject, keys: RegExp): number | undefined {
  const found = Object.keys(numbers).flatMap((key) => (keys.test(key) ? (numberAt(numbers, key) ?? []) : []))
  return found.length > 0 ? found.reduce((sum, number) => sum + number) : undefined
}

function rounded(count: number | undefined): number | null {
  return count === undefined ? null : Math.round(count)
}
