import { stableId } from '../../store/ids.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import type { Call, Message } from '../harness/provider.ts'

// A history holds whatever any model wrote, but each API takes only what its own could have written.
// All of this is a pure function of one message, so a prompt that extends another still does on the wire.

export function validId(id: string): string {
  return /^[\w-]{1,40}$/.test(id) ? id : `call_${stableId(id)}`
}

export function validName(tool: string): string {
  return tool.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed'
}

/** JSON of an object. What was not is kept in one, so that the model can see its mistake. */
export function validArguments(given: string): string {
  if (!given.trim()) return '{}'
  try {
    if (isObject(JSON.parse(given)) && decodeJson(given)) return given.toWellFormed()
  } catch {}
  return JSON.stringify({ invalid_json: given.toWellFormed() })
}

function validCall({ id, tool, arguments: given }: Call): Call {
  return { id: validId(id), tool: validName(tool), arguments: validArguments(given) }
}

/** No blank text, no empty message, and no half of a character, which a cut can leave and the APIs refuse. */
export function validHistory(messages: Message[]): Message[] {
  return messages.flatMap((message): Message[] => {
    const text = message.text.trim() ? message.text.toWellFormed() : ''
    if (message.role === 'user') return [{ ...message, text: text || '(empty)' }]
    if (message.role === 'tool') return [{ ...message, text: text || '(empty)', callId: validId(message.callId) }]
    return text || message.calls.length > 0 ? [{ ...message, text, calls: message.calls.map(validCall) }] : []
  })
}
