import { stableId } from '../../store/ids.ts'
import { canonicalText } from '../../store/json.ts'
import { isFromModel } from '../assembly/transcript.ts'
import type { CallPart, Part, ResultPart } from '../conventions/convention.ts'

/**
 * Names of a conversation up to and including a reply of the model's, the surest first. A call's output gives the
 * same ones as the history in the call that follows it. Null where that kind of name would prove too little.
 */
export type HistoryKeys = [whole: string | null, spoken: string | null, tail: string | null]

export const NO_KEYS: HistoryKeys = [null, null, null]

/** Providers' ids are random. Shorter ones are counters, such as `call_0`, which every conversation has. */
const RANDOM_ID_LENGTH = 16
/** Two conversations may well share a shorter answer. */
const TELLING_LENGTH = 120

/** `scope` keeps apart those that differ in project, session or user. */
export function keysOf(scope: string, before: Part[], reply: Part[]): HistoryKeys {
  const calls = reply.filter((part) => part.type === 'call')
  // Applications often drop what the model said beside its calls.
  const replied = calls.length > 0 ? calls.map(signatureOf).join('\n') : reply.map(signatureOf).join('\n')
  if (!replied) return NO_KEYS
  const asked = before.filter((part) => part.type === 'text' && part.role === 'user').map(signatureOf)
  const isTelling = calls.length === 0 && replied.length >= TELLING_LENGTH
  return [
    stableId(scope, 'whole', before.map(signatureOf).join('\n'), replied),
    // It outlasts a system prompt that tells the time, and results that were trimmed or dropped.
    stableId(scope, 'spoken', asked.join('\n'), replied),
    // It outlasts a history whose start was cut off.
    isTelling ? stableId(scope, 'tail', asked.at(-1) ?? '', replied) : keyOfIds(scope, calls),
  ]
}

/** What an input carries on from, and whether it stays within that turn. */
export function readHistory(scope: string, input: Part[]): { keys: HistoryKeys; isSameTurn: boolean } {
  const end = input.findLastIndex(isFromModel) + 1
  const start = input.slice(0, end).findLastIndex((part) => !isFromModel(part)) + 1
  const news = input.slice(end)
  const results = news.filter((part) => part.type === 'result')
  const isSameTurn = results.length > 0 || !news.some((part) => part.type === 'text' && part.role === 'user')
  // Where the provider keeps the conversation, an input has only the results.
  if (end === 0) return { keys: [null, null, keyOfIds(scope, results)], isSameTurn }
  return { keys: keysOf(scope, input.slice(0, start), input.slice(start, end)), isSameTurn }
}

/** Tool spans often have no call id, and may lack the session. */
export function keyOfToolCall(project: string, tool: string, given: string | undefined): string {
  return stableId(project, 'tool', tool, canonicalText(given ?? '{}'))
}

function keyOfIds(scope: string, parts: (CallPart | ResultPart)[]): string | null {
  const ids = parts.map(({ id }) => id ?? '').sort()
  return ids.length > 0 && ids.every((id) => id.length >= RANDOM_ID_LENGTH) ? stableId(scope, 'tail', ...ids) : null
}

/** An id stands for the arguments, which a streamed output may lack. */
function signatureOf(part: Part): string {
  if (part.type === 'call') return `call ${part.tool} ${part.id ?? canonicalText(part.arguments ?? '')}`
  return part.type === 'text' ? `${part.role} ${part.text.trim()}` : `result ${part.text}`
}
