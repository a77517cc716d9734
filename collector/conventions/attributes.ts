import { decodeJson, isObject, type Json, type JsonObject } from '../../store/json.ts'
import { memoise } from '../../store/memo.ts'
import type { Attributes, Span } from '../../store/span.ts'
import type { FinishReason, Usage } from '../../store/turn.ts'
import type { SpanFacts } from './convention.ts'

// How any dialect's values are read. Each function takes keys in order of preference.

export function textAt(attributes: Attributes, ...keys: string[]): string | undefined {
  for (const key of keys) {
    const value = attributes[key]
    if (typeof value === 'number') return String(value)
    if (typeof value === 'string' && value !== '') return value.toWellFormed()
  }
  return undefined
}

/** Numbers may come as text. Negative ones, NaN and those past 2^53 count as absent. */
export function numberAt(attributes: Attributes, ...keys: string[]): number | undefined {
  for (const key of keys) {
    const value = attributes[key]
    const number = typeof value === 'number' || (typeof value === 'string' && value !== '') ? Number(value) : Number.NaN
    if (number >= 0 && number <= Number.MAX_SAFE_INTEGER) return number
  }
  return undefined
}

/** A structured value, which may have been sent as JSON text. Other text stays as it is. */
export function structured(value: Json | undefined): Json | undefined {
  return typeof value === 'string' ? (decodeJson(value) ?? value) : value
}

export function objectIn(value: Json | undefined): JsonObject {
  const decoded = structured(value)
  return isObject(decoded) ? decoded : {}
}

export function without(attributes: Attributes, isUnwanted: (key: string, value: Json) => boolean): Attributes {
  return Object.fromEntries(Object.entries(attributes).filter(([key, value]) => !isUnwanted(key, value)))
}

/** Arguments or a result as text: laid out as sent, but readable and searchable, without JSON's escapes of letters. */
export function payloadText(value: Json | undefined): string | undefined {
  if (value === undefined || value === null) return undefined
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  const decoded = text.startsWith('"') || text.includes('\\u') ? decodeJson(text) : undefined
  if (decoded === undefined) return text.toWellFormed()
  if (typeof decoded === 'string') return decoded.toWellFormed()
  const toCharacter = (sequence: string, code?: string): string =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : sequence
  return text.replace(/\\\\|\\u(?!00[0-7])([0-9a-fA-F]{4})/g, toCharacter).toWellFormed()
}

/**
 * Rebuilds a list that was flattened into keys such as `PREFIX.0.role`, in the order of its indexes.
 * Each entry keeps the rest of its keys flat, so a key may be both a value and a prefix.
 */
export function listAt(attributes: Attributes, prefix: string): Attributes[] {
  const entries = new Map<number, Attributes>()
  for (const key in attributes) {
    const listed = key.length > prefix.length ? splitAtIndex(key) : null
    if (listed?.prefix !== prefix) continue
    const entry: Attributes = entries.get(listed.index) ?? {}
    entry[listed.rest] = attributes[key] ?? null
    entries.set(listed.index, entry)
  }
  return entries.size === 0 ? [] : [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry)
}

const splitAtIndex = memoise((key) => {
  const [, prefix, index, rest] = /^(.+?)\.(\d+)\.(?!__proto__$)(.*)$/s.exec(key) ?? []
  return prefix === undefined || rest === undefined ? null : { prefix, index: Number(index), rest }
})

export type UsageKeys = Record<keyof Usage, string[]>

export function usageAt(attributes: Attributes, keys: UsageKeys): Usage | undefined {
  const count = (name: keyof Usage): number | null => {
    const number = numberAt(attributes, ...keys[name])
    return number === undefined ? null : Math.round(number)
  }
  const [input, outputTokens] = [count('inputTokens'), count('outputTokens')]
  if (input === null && outputTokens === null) return undefined
  const [cachedInputTokens, cacheWriteTokens] = [count('cachedInputTokens'), count('cacheWriteTokens')]
  const cache = (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0)
  // A count that is smaller than its cache counts cannot include them.
  const inputTokens = input !== null && input < cache ? input + cache : input
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens }
}

export function finishReasonOf(value: Json | undefined): FinishReason | undefined {
  const decoded = structured(value)
  const reason = Array.isArray(decoded) ? decoded[0] : decoded
  if (typeof reason !== 'string') return undefined
  if (/length|max.?(output.?)?tokens/i.test(reason)) return 'length'
  if (/filter|safety|refusal|guardrail/i.test(reason)) return 'filtered'
  if (/tool|function/i.test(reason)) return 'tools'
  return /stop|end.?turn|complete/i.test(reason) ? 'stop' : undefined
}

const spellings = (...nouns: string[]): string[] =>
  nouns.flatMap((noun) => ['Id', '_id', 'ID', '.id', '-id', ''].map((suffix) => noun + suffix))
const SESSION_KEYS = spellings('session', 'conversation', 'thread', 'chat')
const USER_KEYS = spellings('user')
const identityKeys = memoise((prefix): [string[], string[]] => [
  SESSION_KEYS.map((key) => prefix + key),
  USER_KEYS.map((key) => prefix + key),
])

/** For a `notSettings`: follows the prefix of such metadata, and matches the keys that are no ids or LangChain's own. */
export const CHOSEN_SETTING =
  '(?!ls_|lc_|tags$|.*(session|user|conversation|thread|chat|checkpoint|langgraph|langchain))'

/** Session and user in metadata whose keys the application chose. */
export function identityAt(metadata: Attributes, prefix = ''): Pick<SpanFacts, 'sessionId' | 'userId'> {
  const [session, user] = identityKeys(prefix)
  return { sessionId: textAt(metadata, ...session), userId: textAt(metadata, ...user) }
}

/** When what a log record tells of began, by the duration that it gives. */
export function startOfLogged({ attributes, endNs }: Span): bigint {
  const lasted = BigInt(Math.round((numberAt(attributes, 'duration_ms') ?? 0) * 1000)) * 1000n
  return lasted < endNs ? endNs - lasted : endNs
}

export function inOrderOfTime(records: Span[]): Span[] {
  return records.toSorted((a, b) => Number(a.startNs - b.startNs))
}
