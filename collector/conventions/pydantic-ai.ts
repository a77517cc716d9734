import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, Span } from '../../store/span.ts'
import { numberAt, objectIn, payloadText, structured, textAt, usageAt, without } from './attributes.ts'
import type { Convention, Part, SpanFacts } from './convention.ts'
import { GEN_AI_USAGE, genAi } from './genai.ts'

const PARAMETERS = 'model_request_parameters'
const OUTPUT_TOOL = /^final_result(_|$)/
const OUTPUT_FUNCTION = /^running output function/
const ACCEPTED = 'Final result processed.'
/** How it tells the model to try again: in words, or with the list of what failed validation. */
const FEEDBACK =
  /Fix the errors and try again\.\s*$|^(Validation feedback|Unknown tool name):|^\[\{"type": ?"\w+", ?"loc":/
/** Before format 5, a call that waits for approval or for a result from outside ends in an error. */
const DEFERRAL = /\b(ApprovalRequired|CallDeferred)$/

const details = (name: string): string[] =>
  [`${name}_tokens`, `${name}_input_tokens`].map((key) => `gen_ai.usage.details.${key}`)
const USAGE = {
  ...GEN_AI_USAGE,
  cachedInputTokens: [...GEN_AI_USAGE.cachedInputTokens, ...details('cache_read')],
  cacheWriteTokens: [...GEN_AI_USAGE.cacheWriteTokens, ...details('cache_write'), ...details('cache_creation')],
}

const INCLUDE_CONTENT = 'leave include_content on in InstrumentationSettings or logfire.instrument_pydantic_ai()'

/** What Pydantic AI adds to the GenAI conventions, from version 2 of its format on. */
export const pydanticAi: Convention = {
  id: 'pydantic-ai',
  marks: /^pydantic-ai$/,
  notSettings:
    /^(pydantic_ai\.|(final_result|tool_arguments|tool_response|model_name|agent_name|model_request_parameters)$)/,
  remedies: {
    arguments: INCLUDE_CONTENT,
    results: INCLUDE_CONTENT,
    questions: INCLUDE_CONTENT,
    answers: INCLUDE_CONTENT,
    'cache-tokens': 'upgrade Pydantic AI; it also leaves the count out when it is 0',
  },

  kind(span) {
    if (!isOwn(span)) return undefined
    if (OUTPUT_FUNCTION.test(textAt(span.attributes, 'logfire.msg') ?? span.name)) return 'step'
    return 'agent_name' in span.attributes ? 'agent' : (genAi.kind(span) ?? 'step')
  },

  mend(span) {
    if (!isOwn(span)) return span
    if (DEFERRAL.test(textAt(exceptionOf(span), 'exception.type') ?? '')) return { ...span, status: 'unset' }
    // Without content the messages keep their shape, and their empty results would all look alike.
    const history = textAt(span.attributes, 'gen_ai.input.messages')
    if (!history || /"(content|result|response)":/.test(history)) return span
    return { ...span, attributes: without(span.attributes, (key) => key === 'gen_ai.input.messages') }
  },

  read(span, kind) {
    if (!isOwn(span)) return {}
    if (kind === 'tool') return readTool(span)
    return kind === 'model' ? readModel(span) : kind === 'agent' ? readRun(span.attributes) : {}
  },
}

function isOwn({ scope }: Span): boolean {
  return scope === 'pydantic-ai'
}

function exceptionOf({ events }: Span): Attributes {
  return events.findLast(({ name }) => name === 'exception')?.attributes ?? {}
}

function readTool(span: Span): SpanFacts {
  const { attributes, status } = span
  const result = payloadText(attributes.tool_response ?? attributes['gen_ai.tool.call.result'])
  const isRetry = status === 'error' && textAt(exceptionOf(span), 'exception.type')?.endsWith('ToolRetryError')
  return { arguments: payloadText(attributes.tool_arguments), result, error: isRetry ? result : undefined }
}

function readRun(attributes: Attributes): SpanFacts {
  const answer = compact(attributes.final_result)
  return {
    agent: textAt(attributes, 'agent_name'),
    output: answer === undefined ? undefined : [{ type: 'text', role: 'assistant', text: answer }],
  }
}

function readModel(span: Span): SpanFacts {
  const { input, output, finishReason, toolDefinitions } = genAi.read(span, 'model')
  const parameters = objectIn(span.attributes[PARAMETERS])
  const outputTools = [parameters.output_tools].flat().filter(isObject)
  const outputTool = (name = ''): JsonObject | undefined =>
    PARAMETERS in span.attributes
      ? outputTools.find((tool) => tool.name === name)
      : OUTPUT_TOOL.test(name)
        ? {}
        : undefined
  const reply = output?.flatMap((part) => asSaid(part, outputTool))
  const hasAnswered = output?.some(({ type }) => type === 'call') && !reply?.some(({ type }) => type === 'call')
  return {
    input: input?.flatMap((part) => asSaid(part, outputTool)),
    output: reply,
    finishReason: hasAnswered && finishReason !== 'length' ? 'stop' : finishReason,
    toolDefinitions: parameters.function_tools ? JSON.stringify(parameters.function_tools) : toolDefinitions,
    usage: usageAt(span.attributes, USAGE),
    costUsd: numberAt(span.attributes, 'operation.cost'),
  }
}

/** To call an output tool is to answer. And feedback is the framework's, though it is sent in the name of the user. */
function asSaid(part: Part, outputTool: (name: string | undefined) => JsonObject | undefined): Part[] {
  if (part.type === 'text') return [part.role === 'user' && FEEDBACK.test(part.text) ? { ...part, role: 'tool' } : part]
  const tool = outputTool(part.tool)
  if (part.type === 'result') {
    if (tool) return part.text === ACCEPTED ? [] : [{ type: 'text', role: 'tool', text: part.text }]
    return [{ ...part, failed: part.failed || FEEDBACK.test(part.text) }]
  }
  if (!tool) return [part]
  // An output that is no object is wrapped in one.
  const wrapper = textAt(tool, 'outer_typed_dict_key')
  const text = compact((wrapper && objectIn(part.arguments)[wrapper]) ?? part.arguments)
  return text ? [{ type: 'text', role: 'assistant', text }] : []
}

/** The model and the run space the same answer differently. */
function compact(answer: Json | undefined): string | undefined {
  return payloadText(structured(answer))
}
