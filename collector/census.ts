import protobuf from 'protobufjs'
import { LIMITS, tooMany } from './limits.ts'
import type { Encoding, Signal } from './otlp/decode.ts'
import { LogsRequest, TraceRequest } from './otlp/schema.ts'

// Counts the items of a request's lists without building anything. What is malformed is left for the decoder to name.

/** Resources, scopes and spans are the first three levels of lists. */
const SPAN_LEVEL = 3
/** No value that is taken nests this deep. */
const DEEPEST = 200

type Count = (level: number) => void

/** Throws an `OtlpRefusal` for a request that would take too much memory or time to decode. */
export function refuseCrowded(body: Uint8Array, encoding: Encoding, signal: Signal): void {
  const most = LIMITS.request
  // An item takes two bytes at least.
  if (body.length <= most.spans * 2) return
  let [spans, attributes, values] = [0, 0, 0]
  const count: Count = (level) => {
    if (level > SPAN_LEVEL + 1) {
      if (++values > most.values) throw tooMany('nested values', most.values)
    } else if (level > SPAN_LEVEL) {
      if (++attributes > most.attributes) throw tooMany('attributes, events and links', most.attributes)
    } else if (++spans > most.spans) throw tooMany('resources, scopes, spans and log records', most.spans)
  }
  if (encoding === 'json') countJson(body, count)
  else countProtobuf(body, SHAPES[signal], count)
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}')
/** No message of OTLP has more fields. */
const MOST_KEYS = 32

function countJson(body: Uint8Array, count: Count): void {
  // For each open object, its commas so far. A list has -1.
  const open = new Int32Array(DEEPEST)
  let [depth, level] = [0, 0]
  let mayBeEmpty = false
  for (let at = 0; at < body.length; at++) {
    const byte = body[at] as number
    if (byte <= 0x20) continue
    if (mayBeEmpty && byte !== CLOSE_LIST) count(level)
    mayBeEmpty = byte === OPEN_LIST
    if (byte === QUOTE) {
      for (at++; at < body.length && body[at] !== QUOTE; at++) if (body[at] === BACKSLASH) at++
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth >= DEEPEST) count(DEEPEST)
      else open[depth] = byte === OPEN_LIST ? -1 : 0
      if (byte === OPEN_LIST) level++
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--
      if (byte === CLOSE_LIST) level--
    } else if (byte === COMMA) {
      if (open[depth] === -1) count(level)
      else if (depth >= DEEPEST || ++(open[depth] as number) > MOST_KEYS) count(DEEPEST)
    }
  }
}

/** By field number, the fields of a message that are messages. */
type Shape = ({ shape: Shape; isList: boolean } | undefined)[]

function shapeOf(type: protobuf.Type, known = new Map<protobuf.Type, Shape>()): Shape {
  const made = known.get(type)
  if (made) return made
  const shape: Shape = []
  known.set(type, shape)
  for (const field of type.fieldsArray) {
    const { resolvedType, id, repeated } = field.resolve() as protobuf.Field
    if (resolvedType instanceof protobuf.Type) shape[id] = { shape: shapeOf(resolvedType, known), isList: repeated }
  }
  return shape
}

const SHAPES: Record<Signal, Shape> = { traces: shapeOf(TraceRequest), logs: shapeOf(LogsRequest) }

function countProtobuf(body: Uint8Array, request: Shape, count: Count): void {
  let at = 0
  function varint(): number {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = body[at++] ?? 0
      value += (byte & 127) * scale
      if (byte < 128) return value
    }
  }
  function walk(shape: Shape, end: number, level: number, depth: number): void {
    while (at < end) {
      const tag = varint()
      const wireType = tag & 7
      if (wireType === 0) varint()
      else if (wireType === 1) at += 8
      else if (wireType === 5) at += 4
      else if (wireType === 2) {
        const length = varint()
        const stop = Math.min(at + length, end)
        const field = shape[tag >>> 3]
        if (field?.isList) count(level + 1)
        if (field && depth < DEEPEST) walk(field.shape, stop, level + Number(field.isList), depth + 1)
        at = stop
      }
    }
  }
  walk(request, body.length, 0, 0)
}
