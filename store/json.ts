export type Json = null | boolean | number | string | Json[] | JsonObject
export type JsonObject = { [key: string]: Json }

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

const MAY_HOLD_UNSAFE_NUMBER = /[:,[]\s*-?(?:\d{16}|NaN|Infinity)/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|Infinity)/g
const UNSAFE_NUMBER = /^-?(?:\d{16,}|NaN|Infinity)$/

/** `JSON.parse`, but integers past 2^53 and Python's bare NaN and Infinity become strings, so no digit is lost. */
export function parseJson(text: string): Json {
  if (!MAY_HOLD_UNSAFE_NUMBER.test(text)) return JSON.parse(text)
  const quoteIfUnsafe = (token: string): string =>
    UNSAFE_NUMBER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token
  return JSON.parse(text.replace(STRING_OR_NUMBER, quoteIfUnsafe))
}

/** The object, array or string that a text encodes, or undefined for any other text. */
export function decodeJson(text: string): Json | undefined {
  if (!/^\s*[[{"]/.test(text)) return undefined
  try {
    return parseJson(text)
  } catch {
    return undefined
  }
}

/** Deeper values are cut off, since text from traces can nest deeper than the call stack. */
const MAX_CANONICAL_DEPTH = 100

/** JSON with sorted keys and no white space. */
export function canonicalJson(value: Json, depth = 0): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (depth > MAX_CANONICAL_DEPTH) return '"…"'
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, depth + 1)).join(',')}]`
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key] ?? null, depth + 1)}`)
  return `{${members.join(',')}}`
}

/** Equal for texts that differ only in JSON's key order, escapes or white space. */
export function canonicalText(text: string): string {
  const value = decodeJson(text)
  return value === undefined ? text.trim() : canonicalJson(value)
}
