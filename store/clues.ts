import type { Clues } from './erasure.ts'
import { escapeRegExp } from './escape.ts'

// Finds a subject in stored JSON. RE2 reads these patterns too.

export const TRACE_ID = '[0-9a-f]{32}'
/** JSON's escape for a control character ends in digits, and would shift an id that follows it. */
export const ESCAPE = '\\\\+(u[0-9a-f]{4}|[bf])'

export function traceIdsIn(text: string): string[] {
  return text.replace(new RegExp(ESCAPE, 'g'), ' ').match(new RegExp(TRACE_ID, 'g')) ?? []
}

/** Finds a name in JSON, but not as part of a longer one: `customer-12` is not in `customer-123`. */
export function namePattern(name: string): string {
  return `(^|[^\\w.-]|\\\\[nrt])${escapeRegExp(JSON.stringify(name).slice(1, -1))}($|[^\\w.-]|\\.($|\\W))`
}

const KEY_WORDS = { session: 'session|conversation|thread', user: 'user|customer|account' }

/** Finds an id in JSON, under a key such as `app.user_id`. */
export function keyPattern(kind: keyof typeof KEY_WORDS, id: string): string {
  const value = escapeRegExp(JSON.stringify(id).slice(1, -1))
  return `(?i:(${KEY_WORDS[kind]})([._-]?(id|uuid|name|email))?)":"?${value}"?[,}]`
}

export function finderOf({ traceIds, names }: Clues): (text: string) => boolean {
  const ids = new Set(traceIds)
  const patterns = names.map((name) => new RegExp(namePattern(name)))
  return (text) => patterns.some((pattern) => pattern.test(text)) || traceIdsIn(text).some((id) => ids.has(id))
}
