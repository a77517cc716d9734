import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Role } from '../../store/turn.ts'
import { objectIn, payloadText, structured, textAt } from './attributes.ts'
import type { CallPart, Part, ResultPart } from './convention.ts'

// Dialects pass on messages in the shape of whichever model API or framework made them, so the shapes are read in
// one place: GenAI parts, OpenAI's Chat Completions and Responses, Anthropic, Bedrock, Gemini, the AI SDK and LangChain.

const ROLES = new Map<string, Role>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
])
const CALL = /^((server_|mcp_|custom_)?tool[_-](call|use)|function_call|toolUse(Block)?)$/
const RESULT = /(toolResult(Block)?|tool[_-](call_)?(result|response|output|error)|function_call_(output|result))$/
const MEDIA = /image|audio|video|file|document|blob|uri/
const BLOCK_TYPE = /^((in|out)put_)?(text|image|image_url|reasoning|thinking)(Block)?$/
/** Bedrock's blocks have no type, but one key that names it. */
const BLOCK_KEY = /^(text|image|video|document|reasoningContent|reasoning|cachePoint)$/

/** Reads a message, a list of them, or a request or response that holds some. Undefined for any other value. */
export function readConversation(value: Json | undefined, role: Role): Part[] | undefined {
  if (Array.isArray(value)) {
    const read = value.map((item) => readConversation(item, role))
    return read.some(Boolean) ? read.flatMap((parts) => parts ?? []) : undefined
  }
  if (!isObject(value)) return undefined
  const message = readMessage(value, role)
  if (message) return message

  const choice = [value.choices, value.generations].flat(2).find(isObject)
  const inner = value.messages ?? choice?.message ?? value.message ?? (role === 'user' ? value.input : value.output)
  const parts = readConversation(inner, role)
  return parts && [...readContent(value.system ?? (role === 'user' ? value.instructions : null), 'system'), ...parts]
}

/** As `readConversation`, for an attribute that is meant to hold messages but may hold plain text. */
export function readMessages(attribute: Json | undefined, role: Role): Part[] | undefined {
  if (attribute === undefined || attribute === null) return undefined
  const value = structured(attribute)
  return readConversation(value, role) ?? readContent(value, role)
}

/** A request to a model API. The Responses API also takes a bare text as its input. */
export function readRequest(request: JsonObject): Part[] | undefined {
  const { input, instructions } = request
  if (typeof input !== 'string') return readConversation(request, 'user')
  return [...readContent(instructions, 'system'), ...readContent(input, 'user')]
}

function readMessage(wrapped: JsonObject, fallback: Role): Part[] | undefined {
  // LangChain serialises a message as its class name beside its fields.
  const path = Array.isArray(wrapped.id) ? wrapped.id.at(-1) : undefined
  const className = typeof path === 'string' ? /^(\w+?)Message/.exec(path)?.[1] : undefined
  const message = [wrapped.kwargs, wrapped.type && wrapped.data].find(isObject) ?? wrapped
  const named = textAt(message, 'role') ?? className ?? textAt(wrapped, 'type') ?? ''
  const role = ROLES.get(named.toLowerCase()) ?? (message.role || message.parts ? fallback : undefined)
  const content = message.parts ?? message.content
  const calls = [message.tool_calls, objectIn(message.additional_kwargs).tool_calls].find(Array.isArray) ?? []
  if (!role || (content === undefined && !message.role && calls.length === 0)) {
    const part = readToolPart(wrapped)
    return part && [part]
  }

  const parts = readContent(content, role)
  if (role === 'tool' && parts.every((part) => part.type === 'text')) return [readResult(message, content)]
  // Some frameworks give each call twice: among the content, and beside it.
  if (parts.some((part) => part.type === 'call')) return parts
  return [...parts, ...[...calls, message.function_call].filter(isObject).map(readCall)]
}

/** Content that was sent as text: the list of blocks that it spells, or else the text, even if that is other JSON. */
export function blocksOrText(content: Json | undefined): Json {
  const value = structured(content)
  const isBlock = (item: Json): boolean =>
    isObject(item) &&
    (Boolean(readToolPart(item)) ||
      (item.type ? BLOCK_TYPE.test(String(item.type)) : BLOCK_KEY.test(Object.keys(item).join())))
  return (Array.isArray(value) && value.some(isBlock) ? value : content) ?? null
}

/** The content of one message: a text, or a list of parts. Its texts are joined, and reasoning is left out. */
export function readContent(content: Json | undefined, role: Role): Part[] {
  const parts: Part[] = []
  for (const item of Array.isArray(content) ? content : [content]) {
    const toolPart = isObject(item) ? readToolPart(item) : undefined
    const text = toolPart ? undefined : textOf(item)?.toWellFormed()
    const last = parts.at(-1)
    if (toolPart) parts.push(toolPart)
    else if (text && last?.type === 'text') last.text += `\n${text}`
    else if (text) parts.push({ type: 'text', role, text })
  }
  return parts
}

function textOf(item: Json | undefined): string | undefined {
  if (!isObject(item)) return typeof item === 'string' ? item : payloadText(item)
  const isBlock = Object.values(item).every(isObject)
  const type = textAt(item, 'type') ?? (isBlock ? BLOCK_KEY.exec(Object.keys(item).join())?.[0] : undefined)
  if (item.thought === true || (!type && item.text === '')) return undefined
  if (!type) return textAt(item, 'text') ?? payloadText(item)
  if (/reasoning|thinking/.test(type)) return undefined
  const medium = MEDIA.exec(type)
  return medium ? `[${textAt(item, 'modality') ?? medium[0]}]` : textAt(item, 'text', 'content', 'refusal')
}

function readToolPart(part: JsonObject): CallPart | ResultPart | undefined {
  const [call, response] = [part.functionCall ?? part.function_call, part.functionResponse ?? part.function_response]
  if (isObject(call)) return readCall(call)
  if (isObject(response)) return readResult(response, response.response)
  if (isObject(part.toolUse)) return readCall(part.toolUse)
  if (isObject(part.toolResult)) return readResult(part.toolResult, part.toolResult.content)
  const type = textAt(part, 'type') ?? ''
  if (CALL.test(type)) return readCall(part)
  if (RESULT.test(type))
    return readResult(part, part.response ?? part.result ?? part.output ?? part.content ?? part.error)
  return undefined
}

export function readCall(call: JsonObject): CallPart {
  const target = isObject(call.function) ? call.function : call
  return {
    type: 'call',
    id: textAt(call, 'call_id', 'callId', 'toolCallId', 'toolUseId', 'id'),
    tool: textAt(target, 'name', 'toolName') ?? 'unknown',
    arguments: payloadText(target.arguments ?? target.args ?? target.input),
  }
}

function readResult(holder: JsonObject, value: Json | undefined): ResultPart {
  const flagged = holder.is_error === true || holder.isError === true || holder.status === 'error'
  const typed = [holder, value].filter(isObject).some((part) => /^error-|-error$/.test(textAt(part, 'type') ?? ''))
  return {
    type: 'result',
    id: textAt(holder, 'tool_call_id', 'call_id', 'callId', 'toolCallId', 'tool_use_id', 'toolUseId', 'id'),
    tool: textAt(holder, 'name', 'toolName'),
    text: resultText(value) ?? '',
    failed: flagged || typed,
  }
}

export function resultText(value: Json | undefined): string | undefined {
  const blocks = Array.isArray(value) ? value.map(inBedrockBlock) : []
  if (blocks.length === 0 || blocks.includes(undefined)) return payloadText(unwrapResult(value))
  return blocks.map(payloadText).join('\n')
}

/** Its JSON must be an object, so Strands puts any other value under `$value`. */
function inBedrockBlock(block: Json): Json | undefined {
  if (!isObject(block) || Object.keys(block).length !== 1) return undefined
  return isObject(block.json) && '$value' in block.json ? block.json.$value : (block.json ?? block.text)
}

/** Takes off the envelope that says only "this is text" or "this is JSON". */
function unwrapResult(value: Json | undefined): Json | undefined {
  const isEnvelope = (item: Json | undefined): item is JsonObject =>
    isObject(item) &&
    /^(error-)?(text|json|content)$|_text$/.test(textAt(item, 'type') ?? '') &&
    Object.keys(item).length <= 3
  const inner = (item: JsonObject): Json => item.value ?? item.text ?? item.content ?? item
  if (isEnvelope(value)) return inner(value)
  if (!Array.isArray(value) || value.length === 0 || !value.every(isEnvelope)) return value
  return value.map((item) => payloadText(inner(item))).join('\n')
}
