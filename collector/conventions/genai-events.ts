import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Attributes, SpanEvent } from '../../store/span.ts'
import type { Role } from '../../store/turn.ts'
import { objectIn, structured, textAt } from './attributes.ts'
import type { Part } from './convention.ts'
import { blocksOrText, readConversation, readMessages } from './messages.ts'

// GenAI messages that travel beside a span's attributes: in its events, or in log records, which are among them by now.

const DETAILS = 'gen_ai.client.inference.operation.details'
const CHOICE = 'gen_ai.choice'
const ROLES = new Map<string, Role>([
  ['gen_ai.system.message', 'system'],
  ['gen_ai.developer.message', 'system'],
  ['gen_ai.user.message', 'user'],
  ['gen_ai.assistant.message', 'assistant'],
  ['gen_ai.tool.message', 'tool'],
])
/** What Google's instrumentations put in the place of content that they do not capture. */
const ELIDED = '<elided>'

/** The attributes of a call that its details events hold, however many they are spread over. */
export function detailsIn(events: SpanEvent[]): Attributes {
  return Object.fromEntries(fieldsOfAll(events, DETAILS).flatMap(Object.entries))
}

export function instructionsIn(events: SpanEvent[]): Part[] | undefined {
  return readSpread(events, DETAILS, 'gen_ai.system_instructions', 'system')
}

export function inputIn(events: SpanEvent[]): Part[] | undefined {
  return (
    readSpread(events, DETAILS, 'gen_ai.input.messages', 'user') ??
    readHistory(events) ??
    readSpread(events, 'gen_ai.content.prompt', 'gen_ai.prompt', 'user')
  )
}

export function outputIn(events: SpanEvent[]): Part[] | undefined {
  return (
    readSpread(events, DETAILS, 'gen_ai.output.messages', 'assistant') ??
    readChoices(events) ??
    readSpread(events, 'gen_ai.content.completion', 'gen_ai.completion', 'assistant')
  )
}

export function finishReasonIn(events: SpanEvent[]): Json | undefined {
  return (
    fieldsOfAll(events, CHOICE).at(-1)?.finish_reason ??
    [structured(detailsIn(events)['gen_ai.output.messages'])].flat().findLast(isObject)?.finish_reason
  )
}

export function fieldsOfAll(events: SpanEvent[], name: string): JsonObject[] {
  return events.filter((event) => event.name === name).map(fieldsOf)
}

/** Senders put an event's fields in its attributes, in one attribute as JSON, or in its body, as a map or as JSON. */
function fieldsOf({ attributes, body }: SpanEvent): JsonObject {
  const sent = body ?? attributes['gen_ai.event.content'] ?? {}
  const fields = structured(sent)
  return { ...attributes, ...(isObject(fields) ? fields : { content: sent }) }
}

/** Each event either goes on where the last one stopped, or tells all of it again. */
function readSpread(events: SpanEvent[], name: string, key: string, role: Role): Part[] | undefined {
  let whole: Part[] | undefined
  for (const fields of fieldsOfAll(events, name)) {
    const parts = readMessages(fields[key] ?? (name === DETAILS ? undefined : fields.content), role)
    if (!parts) continue
    const isRetold = whole?.every((part, index) => JSON.stringify(part) === JSON.stringify(parts[index]))
    whole = isRetold ? parts : [...(whole ?? []), ...parts]
  }
  return whole
}

function readHistory(events: SpanEvent[]): Part[] | undefined {
  const messages = events.flatMap((event) => {
    const role = ROLES.get(event.name)
    return role ? [readMessage(fieldsOf(event), role)] : []
  })
  const parts = withoutEarlierCopies(messages).flat()
  return parts.length > 0 ? parts : undefined
}

/** A prompt is logged again for each attempt, and by each layer of instrumentation. The last copy is the fullest. */
function withoutEarlierCopies(messages: Part[][]): Part[][] {
  const texts = messages.map((parts) => JSON.stringify(parts))
  let start = 0
  for (let next = 1; next < texts.length; next++) {
    // No prompt ends with the model's own words, so what follows those is a user who says the same thing again.
    const last = messages[next - 1]?.at(-1)
    if (texts[next] !== texts[start] || last?.type === 'call' || (last?.type === 'text' && last.role === 'assistant'))
      continue
    if (texts.slice(start, next).every((text, index) => text === texts[next + index])) start = next
  }
  return messages.slice(start)
}

function readChoices(events: SpanEvent[]): Part[] | undefined {
  const choices = new Map(fieldsOfAll(events, CHOICE).map((choice) => [textAt(choice, 'index') ?? '0', choice]))
  if (choices.size === 0) return undefined
  return [...choices.values()].flatMap((choice) => {
    const message = objectIn(choice.message)
    // An answer may itself be JSON, so text counts as a message only if it has the fields of one.
    const isMessage = isObject(choice.message) || ['role', 'tool_calls'].some((key) => key in message)
    const fields = isMessage ? message : { content: choice.message ?? choice.content ?? null }
    return readMessage({ ...choice, ...fields }, 'assistant')
  })
}

function readMessage(fields: JsonObject, role: Role): Part[] {
  const sent = fields.content ?? fields.parts ?? (role === 'assistant' ? null : fields.message)
  const content = sent === ELIDED ? null : blocksOrText(sent)
  // Gemini's contents have a role of their own, and all go out as the user's.
  if (isObject(content) && Array.isArray(content.parts))
    return readConversation(role === 'system' ? { ...content, role } : content, role) ?? []
  if (role === 'tool' && content === null) return []
  const id = fields.id ?? fields.tool_call_id ?? null
  return readConversation({ role, id, content, tool_calls: structured(fields.tool_calls) ?? null }, role) ?? []
}
