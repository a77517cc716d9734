import protobuf from 'protobufjs'
import { parseProtobufRequest } from '../otlp/decode.ts'
import type { AnySignal } from '../otlp/reply.ts'
import type { Wire } from '../otlp/values.ts'

const [VARINT, FIXED64, BYTES] = [0, 1, 2]
const tag = (field: number, wireType: number): number => (field << 3) | wireType

/** A span's kind, times and status. No log record or metric has a field of the same number and type. */
const ONLY_IN_SPANS = [tag(6, VARINT), tag(7, FIXED64), tag(8, FIXED64), tag(15, BYTES)]

/** A request begins with the byte of a line feed, but unlike text it has other control characters too. */
export function isProtobuf(head: Buffer): boolean {
  return head[0] === tag(1, BYTES) && head.some((byte) => byte < 0x20 && !'\t\n\r'.includes(String.fromCharCode(byte)))
}

export function readProtobuf(body: Uint8Array): Wire | null {
  const signal = signalOf(body)
  return signal === 'metrics' ? null : (parseProtobufRequest(body, signal) as Wire)
}

/** The three signals' requests are alike down to their items, so the first of those decides. */
function signalOf(body: Uint8Array): AnySignal {
  try {
    for (const resource of valuesOf(body, 1)) {
      for (const scope of valuesOf(resource, 2)) {
        for (const item of valuesOf(scope, 2)) return signalOfItem(new Map(fieldsOf(item)))
      }
    }
  } catch {
    // Decoding says what is wrong.
  }
  return 'traces'
}

function signalOfItem(fields: Map<number, Uint8Array | null>): AnySignal {
  if (ONLY_IN_SPANS.some((known) => fields.has(known))) return 'traces'
  // A span's first field is its trace id, a metric's is its name, and a log record's is a number.
  const first = fields.get(tag(1, BYTES))
  if (!first) return 'logs'
  return first.length === 16 && first.some((byte) => byte < 0x20 || byte > 0x7e) ? 'traces' : 'metrics'
}

function* valuesOf(message: Uint8Array, field: number): Generator<Uint8Array> {
  for (const [found, value] of fieldsOf(message)) if (value && found === tag(field, BYTES)) yield value
}

function* fieldsOf(message: Uint8Array): Generator<[tag: number, bytes: Uint8Array | null]> {
  const reader = protobuf.Reader.create(message)
  while (reader.pos < reader.len) {
    const found = reader.uint32()
    const wireType = found & 7
    if (wireType !== BYTES) reader.skipType(wireType)
    yield [found, wireType === BYTES ? reader.bytes() : null]
  }
}
