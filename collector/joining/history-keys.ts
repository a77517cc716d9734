import { stableId } from '../../store/ids.ts'
import { canonicalText } from '../../store/json.ts'
import { isFromModel } from '../assembly/transcript.ts'
import type { CallPart, Part, SpanFacts } from '../conventions/convention.ts'

/** Ways to name a conversation up to a reply of the model's, the surest first. */
export const NAMINGS = [
  /** The provider's id of the reply, where the provider keeps the history. */
  'reply',
  'whole',
  /** What the user said, and the reply. It outlasts a system prompt that tells the time, and results that were trimmed. */
  'spoken',
  /** These two outlast a history whose start was cut off. */
  'ids',
  'tail',
  /** All that came before a reply which was not recorded. */
  'unseen',
] as const

/** A call leaves the same ones that the next call takes. A naming is left out where it would prove too little. */
export type HistoryKeys = { [Naming in (typeof NAMINGS)[number]]?: string }

/** Providers' ids are random. Shorter ones are counters, such as `call_0`, which every conversation has. */
const RANDOM_ID_LENGTH = 16
/** Two conversations may well share a shorter answer. */
const TELLING_LENGTH = 120

/** `scope` keeps apart those that differ in project, session or user. */
export function keysLeft(scope: string, { input = [], output, error, requestId }: SpanFacts): HistoryKeys {
  if (error !== undefined) return {}
  const names = output ? namesOf(input, output.filter(isFromModel)) : { unseen: textOf(input) }
  return hashed(scope, { reply: requestId, ...names })
}

/** What an input carries on from, and whether it stays within that turn. */
export function keysTaken(
  scope: string,
  { input = [], previousRequestId }: SpanFacts,
): { takes: HistoryKeys; isSameTurn: boolean } {
  const { before, reply, news } = atLastReply(input)
  // Where the provider keeps the history, an input has only the results.
  const names = reply.length === 0 ? { ids: idsOf(news) } : { ...namesOf(before, reply), unseen: textOf(before) }
  return { takes: hashed(scope, { reply: previousRequestId, ...names }), isSameTurn: staysInTurn(news) }
}

/** As `keysTaken`, from the reply before the last, for when the call between them was lost. */
export function keyPastOne(scope: string, input: Part[]): { key: string | null; isSameTurn: boolean } {
  const last = atLastReply(input)
  const { before, reply, news } = atLastReply(last.before)
  const { whole = null } = hashed(scope, { whole: namesOf(before, reply).whole })
  return { key: whole, isSameTurn: staysInTurn(news) && staysInTurn(last.news) }
}

/** Equal for a call and its retry. */
export function keyOfInput(scope: string, input: Part[]): string {
  return stableId(scope, 'input', textOf(input))
}

/** The surest first. A tool's span may lack the call's id, and the session too. */
export function keysOfToolCall(project: string, session: string | undefined, call: Omit<CallPart, 'type'>): string[] {
  const asked = [call.tool, canonicalText(call.arguments ?? '{}')]
  const names = [(call.id?.length ?? 0) >= RANDOM_ID_LENGTH && [call.id], session && [session, ...asked], asked]
  return names.flatMap((name) => (name ? stableId(project, 'tool', JSON.stringify(name)) : []))
}

function atLastReply(parts: Part[]): Record<'before' | 'reply' | 'news', Part[]> {
  const end = parts.findLastIndex(isFromModel) + 1
  const start = parts.slice(0, end).findLastIndex((part) => !isFromModel(part)) + 1
  return { before: parts.slice(0, start), reply: parts.slice(start, end), news: parts.slice(end) }
}

function staysInTurn(news: Part[]): boolean {
  return news.some(({ type }) => type === 'result') || !news.some(isFromUser)
}

type Names = { [Naming in keyof HistoryKeys]?: string | undefined }

function namesOf(before: Part[], reply: Part[]): Names {
  const calls = reply.filter(({ type }) => type === 'call')
  // Applications often drop what the model said beside its calls.
  const replied = textOf(calls.length > 0 ? calls : reply)
  if (!replied) return {}
  const asked = before.filter(isFromUser)
  const lastResult = idsOf(before.slice(-1))
  return {
    whole: `${textOf(before)}\n${replied}`,
    spoken: `${textOf(asked)}\n${replied}`,
    ids: calls.length > 0 ? idsOf(calls) : lastResult && `${lastResult}\n${replied}`,
    tail: calls.length === 0 && replied.length >= TELLING_LENGTH ? `${textOf(asked.slice(-1))}\n${replied}` : undefined,
  }
}

function hashed(scope: string, names: Names): HistoryKeys {
  return Object.fromEntries(
    NAMINGS.flatMap((naming) => (names[naming] ? [[naming, stableId(scope, naming, names[naming])]] : [])),
  )
}

function idsOf(parts: Part[]): string | undefined {
  const ids = parts.flatMap((part) => (part.type === 'text' ? [] : (part.id ?? '')))
  return ids.every((id) => id.length >= RANDOM_ID_LENGTH) ? ids.sort().join() : undefined
}

function isFromUser(part: Part): boolean {
  return part.type === 'text' && part.role === 'user'
}

/** An id stands for the arguments, which a streamed output may lack. */
function textOf(parts: Part[]): string {
  const lines = parts.map((part) => {
    if (part.type === 'call') return `call ${part.tool} ${part.id ?? canonicalText(part.arguments ?? '')}`
    return part.type === 'text' ? `${part.role} ${part.text.trim()}` : `result ${part.text}`
  })
  return lines.join('\n')
}
