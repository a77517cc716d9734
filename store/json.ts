export type Json = null | boolean | number | string | Json[] | JsonObject
export type JsonObject = { [key: string]: Json }

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

const MAY_HOLD_UNSAFE_NUMBER = /[:,[]\s*-?(?:\d{16}|NaN|Infinity)/
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?(?:\d[\d.eE+-]*|NaN|Infinity)/g
const UNSAFE_NUMBER = /^-?(?:\d{16,}|NaN|Infinity)$/

/** `JSON.parse`, but integers past 2^53 and Python's bare NaN and Infinity become strings, so no digit is lost. */
export function parseJson(text: string, staysNumber = (token: string) => Number.isSafeInteger(Number(token))): Json {
  if (!MAY_HOLD_UNSAFE_NUMBER.test(text)) return JSON.parse(text)
  let inString = false
  const quoteIfUnsafe = (token: string): string => {
    if (token === '"') inString = !inString
    return !inString && UNSAFE_NUMBER.test(token) && !staysNumber(token) ? `"${token}"` : token
  }
  return JSON.parse(text.replace(ESCAPE_QUOTE_OR_NUMBER, quoteIfUnsafe))
}

/** JSON inside traces can nest deeper than the call stack. Past this it is taken as plain text. */
const MAX_DEPTH = 100

function fits(value: Json, levels: number, largest: number): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'number' || Math.abs(value) <= largest
  if (levels === 0) return false
  for (const item of Array.isArray(value) ? value : Object.values(value))
    if (!fits(item, levels - 1, largest)) return false
  return true
}

/** The object, array or string that a text encodes, or undefined for any other text. */
export function decodeJson(text: string): Json | undefined {
  if (!/^\s*[[{"]/.test(text)) return undefined
  try {
    // Nearly all JSON has no number that needs care, and its values show that sooner than its text does.
    const value: Json = JSON.parse(text)
    if (fits(value, MAX_DEPTH, Number.MAX_SAFE_INTEGER)) return value
  } catch {
    if (!/NaN|Infinity/.test(text)) return undefined
  }
  try {
    const value = parseJson(text)
    return fits(value, MAX_DEPTH, Number.POSITIVE_INFINITY) ? value : undefined
  } catch {
    return undefined
  }
}

/** JSON with sorted keys and no white space. */
export function canonicalJson(value: Json): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item)).join(',')}]`
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key] ?? null)}`)
  return `{${members.join(',')}}`
}

/** Equal for texts that differ only in JSON's key order, escapes or white space. */
export function canonicalText(text: string): string {
  const value = decodeJson(text)
  return value === undefined ? text.trim() : canonicalJson(value)
}
