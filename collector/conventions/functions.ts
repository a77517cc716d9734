import { isObject, type Json } from '../../store/json.ts'
import { finishReasonOf, objectIn, payloadText, structured, textAt } from './attributes.ts'
import type { SpanFacts } from './convention.ts'
import { readConversation, readMessages, readRequest } from './messages.ts'
import { readProviderUsage } from './usage.ts'

// What decorators and wrappers record of any function: what it was called with, and what it returned.

export function readToolFunction(input: Json | undefined, output: Json | undefined): SpanFacts {
  // LangChain returns a whole tool message, whose call id would make equal results differ.
  const returned = structured(output)
  const [wrapped, ...others] = isObject(returned) ? (readConversation(returned, 'tool') ?? []) : []
  const message = wrapped?.type === 'result' && wrapped.id && others.length === 0 ? wrapped : undefined
  return {
    toolCallId: message?.id,
    arguments: payloadText(argumentsIn(input)),
    result: message ? message.text : payloadText(output),
    error: message?.failed ? message.text : undefined,
  }
}

export function readStepFunction(input: Json | undefined, output: Json | undefined): SpanFacts {
  const given = argumentsIn(input)
  return {
    input: readConversation(structured(given), 'user'),
    output: readConversation(structured(output), 'assistant'),
    rawInput: payloadText(given),
    rawOutput: payloadText(output),
  }
}

/** A call of a provider's client or of a LangChain model, with its request and its reply as they were. */
export function readModelFunction(input: Json | undefined, output: Json | undefined): SpanFacts {
  const [request, reply] = [objectIn(input), objectIn(output)]
  const choice = [reply.choices, reply.generations].flat(2).find(isObject) ?? {}
  const message = objectIn(objectIn(choice.message).kwargs ?? choice.message)
  const ending = { ...reply, ...objectIn(message.response_metadata), ...choice, ...objectIn(choice.generation_info) }
  const reason = objectIn(reply.incomplete_details).reason ?? textAt(ending, 'finish_reason', 'stop_reason', 'status')
  return {
    requestModel: textAt(request, 'model'),
    responseModel: textAt(ending, 'model', 'model_name'),
    input: readRequest(request) ?? readMessages(request.prompts ?? request.prompt ?? request.contents ?? input, 'user'),
    output: readConversation(reply, 'assistant') ?? readMessages(choice.text ?? output, 'assistant'),
    finishReason: finishReasonOf(reason),
    toolDefinitions: Array.isArray(request.tools) ? JSON.stringify(request.tools) : undefined,
    usage: readProviderUsage(reply.usage_metadata ?? message.usage_metadata ?? reply.usage),
  }
}

/** Opens `{args, kwargs}`. An empty one tells nothing, since a wrapped closure takes its arguments from around it. */
export function argumentsIn(input: Json | undefined): Json | undefined {
  const call = structured(input)
  if (!isObject(call) || Object.keys(call).length !== 2) return input
  const { args, kwargs } = call
  if (!Array.isArray(args) || !isObject(kwargs)) return input
  const all = Object.keys(kwargs).length > 0 ? [...args, kwargs] : args
  return all.length > 1 ? all : all[0]
}
