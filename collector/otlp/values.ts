import type { Json } from '../../store/json.ts'
import type { Attributes } from '../../store/span.ts'

// Reads single fields of a message, which is either parsed OTLP/JSON or a decoded protobuf.

export type Wire = Record<string, unknown>

/** The data breaks the protocol. The message says how, for whoever reads the exporter's log. */
export class MalformedError extends Error {}

const MAX_VALUE_DEPTH = 32

const snakeNames = new Map<string, string>()

/** Also takes the snake_case spelling, which generic protobuf-to-JSON code writes. */
export function field(message: Wire, name: string): unknown {
  if (Object.hasOwn(message, name)) return message[name] ?? undefined
  let snake = snakeNames.get(name)
  if (!snake) {
    snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
    snakeNames.set(name, snake)
  }
  return Object.hasOwn(message, snake) ? (message[snake] ?? undefined) : undefined
}

export function asMessage(value: unknown, name: string): Wire {
  if (value === undefined || value === null) return {}
  if (typeof value !== 'object' || Array.isArray(value)) throw new MalformedError(`${name} must be an object`)
  return value as Wire
}

export function child(message: Wire, name: string): Wire {
  return asMessage(field(message, name), name)
}

export function list(message: Wire, name: string): unknown[] {
  const value = field(message, name) ?? []
  if (!Array.isArray(value)) throw new MalformedError(`${name} must be an array`)
  return value
}

export function children(message: Wire, name: string): Wire[] {
  return list(message, name).map((item) => asMessage(item, `each of ${name}`))
}

/** Half a surrogate pair becomes U+FFFD: it cannot be stored as UTF-8, and its escape breaks JSON functions. */
export function text(message: Wire, name: string): string {
  const value = field(message, name) ?? ''
  if (typeof value === 'object') throw new MalformedError(`${name} must be a string`)
  return String(value).toWellFormed()
}

/** Hex by the spec; base64 is what generic protobuf code writes. All zeros, like no id, gives null. */
export function id(message: Wire, name: string, bytes: number): string | null {
  const value = field(message, name) ?? ''
  let hex: string | undefined
  if (value instanceof Uint8Array) hex = Buffer.from(value.buffer, value.byteOffset, value.length).toString('hex')
  else if (typeof value !== 'string') hex = undefined
  else if (/^[0-9a-f]*$/i.test(value)) hex = value.toLowerCase()
  else if (/^[\w+/-]+={0,2}$/.test(value)) hex = Buffer.from(value, 'base64').toString('hex')
  if (hex === '' || hex === '0'.repeat(bytes * 2)) return null
  if (hex?.length !== bytes * 2) throw new MalformedError(`${name} must be ${bytes} bytes (${bytes * 2} hex digits)`)
  return hex
}

export function nanoseconds(message: Wire, name: string): bigint {
  const value = integer(field(message, name) ?? 0)
  if (value === undefined || value !== BigInt.asUintN(64, value)) {
    throw new MalformedError(`${name} must be a whole number of nanoseconds since 1970`)
  }
  return value
}

/** Undefined for 0, which is also what a sender leaves out. */
export function count(message: Wire, name: string): number | undefined {
  return Number(text(message, name)) || undefined
}

/** Takes the number, or the name that generic protobuf code writes. Unknown values read as 0. */
export function enumeration(message: Wire, name: string, names: readonly string[]): number {
  const value = text(message, name).toLowerCase()
  const index = /^\d+$/.test(value) ? Number(value) : names.findIndex((known) => value.endsWith(known))
  return index in names ? index : 0
}

export function attributes(message: Wire, name = 'attributes', depth = 0): Attributes {
  // With no prototype, `__proto__` is a key like any other.
  const read: Attributes = Object.create(null)
  for (const item of list(message, name)) {
    // Nearly every attribute is a text under the spec's own names.
    const { key, value } = (item ?? {}) as { key?: unknown; value?: { stringValue?: unknown } | null }
    const given = value && Object.hasOwn(value, 'stringValue') ? value.stringValue : undefined
    if (typeof key === 'string' && typeof given === 'string' && depth === 0)
      read[key.toWellFormed()] = given.toWellFormed()
    else {
      const pair = asMessage(item, `each of ${name}`)
      read[text(pair, 'key')] = anyValue(child(pair, 'value'), depth)
    }
  }
  return read
}

export function anyValue(value: Wire, depth = 0): Json {
  if (depth > MAX_VALUE_DEPTH) throw new MalformedError(`an attribute nests deeper than ${MAX_VALUE_DEPTH} levels`)
  if (field(value, 'stringValue') !== undefined) return text(value, 'stringValue')
  const number = field(value, 'intValue')
  if (number !== undefined) {
    const exact = integer(number)
    if (exact === undefined) return double(value, 'intValue')
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : String(exact)
  }
  if (field(value, 'doubleValue') !== undefined) return double(value, 'doubleValue')
  if (field(value, 'boolValue') !== undefined) return text(value, 'boolValue') === 'true'
  if (field(value, 'arrayValue')) {
    return children(child(value, 'arrayValue'), 'values').map((item) => anyValue(item, depth + 1))
  }
  if (field(value, 'kvlistValue')) return attributes(child(value, 'kvlistValue'), 'values', depth + 1)
  const bytes = field(value, 'bytesValue')
  if (bytes === undefined) return null
  return bytes instanceof Uint8Array ? Buffer.from(bytes).toString('base64') : text(value, 'bytesValue')
}

/** JSON has no NaN or Infinity, so they stay as their names. */
function double(value: Wire, name: string): number | string {
  const written = text(value, name)
  return Number.isFinite(Number(written)) ? Number(written) : written
}

function integer(value: unknown): bigint | undefined {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : undefined
  if (typeof value === 'string') return /^-?\d{1,40}$/.test(value) ? BigInt(value) : undefined
  // protobufjs gives 64-bit integers in two halves.
  const { low, high, unsigned } = value as { low?: unknown; high?: unknown; unsigned?: unknown }
  if (!Number.isInteger(low) || !Number.isInteger(high)) return undefined
  const bits = (BigInt((high as number) >>> 0) << 32n) | BigInt((low as number) >>> 0)
  return unsigned === false ? BigInt.asIntN(64, bits) : bits
}
