import fc from 'fast-check'
import { expect, test } from 'vitest'
import { refuseCrowded } from '../../collector/census.ts'
import { decodeRequest } from '../../collector/otlp/decode.ts'
import { OtlpRefusal } from '../../collector/otlp/reply.ts'
import { LogsRequest, TraceRequest } from '../../collector/otlp/schema.ts'
import { MalformedError } from '../../collector/otlp/values.ts'
import { anyRequest } from '../support/any-request.ts'
import { agentTurn, call, request, say } from '../support/traces.ts'

const SIGNALS = { traces: [TraceRequest, 'resourceSpans'], logs: [LogsRequest, 'resourceLogs'] } as const
const anySignal = fc.constantFrom('traces', 'logs')
const anyEncoding = fc.constantFrom('json', 'protobuf')

function encode(sent, signal, encoding) {
  const [type, key] = SIGNALS[signal]
  const json = JSON.stringify({ [key]: sent[key] }, (name, value) => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString('base64')
    if (typeof value === 'string') return value.toWellFormed()
    return name === 'doubleValue' && !Number.isFinite(value) ? String(value) : value
  })
  if (encoding === 'json') return Buffer.from(json)
  const message = JSON.parse(json, (name, value) =>
    /^(trace|span|parentSpan)Id$/.test(name) ? Buffer.from(value, 'hex') : value,
  )
  return Buffer.from(type.encode(type.fromObject(message)).finish())
}

/** As the store has them, with the order of their keys. */
const stored = (spans) => JSON.stringify(spans, (_, part) => (typeof part === 'bigint' ? `${part}n` : part), 1)

/** It either names what is wrong, or gives spans that can be stored. */
function expectReadOrRefused(body, encoding, signal) {
  let spans = []
  try {
    spans = decodeRequest(body, encoding, undefined, signal).spans
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error
  }
  for (const { traceId, spanId, parentSpanId, name, project, scope, startNs, endNs } of spans) {
    expect(`${traceId} ${spanId} ${parentSpanId}`).toMatch(/^[\da-f]{32} [\da-f]{16} ([\da-f]{16}|null)$/)
    expect([name, project, scope].every((text) => text.isWellFormed())).toBe(true)
    expect([startNs, endNs].map((time) => BigInt.asUintN(64, time))).toEqual([startNs, endNs])
  }
}

test('JSON and protobuf decode to the same', () => {
  fc.assert(
    fc.property(anyRequest, anySignal, (sent, signal) => {
      const [json, protobuf] = ['json', 'protobuf'].map((encoding) => {
        const { spans, rejections } = decodeRequest(encode(sent, signal, encoding), encoding, undefined, signal)
        return [stored(spans), rejections.length]
      })
      expect(protobuf).toEqual(json)
    }),
    { numRuns: 200 },
  )
})

test('arbitrary bytes are read or refused', () => {
  const small = fc.array(fc.constantFrom(0, 1, 2, 4, 8, 0x0a, 0x0b, 0x12, 0x2a, 0x4a, 0x80, 0xff), { size: 'medium' })
  const bytes = fc.oneof(fc.uint8Array({ size: 'medium' }), small, fc.json()).map((body) => Buffer.from(body))
  fc.assert(fc.property(bytes, anyEncoding, anySignal, expectReadOrRefused), { numRuns: 2000 })
})

const REAL = {
  ...request(agentTurn([call('search', { query: 'é' }, '[]'), say('None.')])),
  resourceLogs: fc
    .sample(anyRequest, 10)
    .flatMap(({ resourceLogs }) => resourceLogs)
    .slice(0, 3),
}

test('a request with bytes changed, added or cut is read or refused', () => {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.nat(2), fc.uint8Array({ maxLength: 2 }))
  const bodies = Object.keys(SIGNALS).flatMap((signal) =>
    ['json', 'protobuf'].map((encoding) => ({ signal, encoding, body: encode(REAL, signal, encoding) })),
  )
  fc.assert(
    fc.property(
      fc.constantFrom(...bodies),
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      ({ signal, encoding, body }, edits) => {
        const edited = edits.reduce((bytes, [place, cut, added]) => {
          const at = place % bytes.length
          return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + (at % 2 ? added.length : cut))])
        }, body)
        expectReadOrRefused(edited, encoding, signal)
      },
    ),
    { numRuns: 2000 },
  )
})

test('a JSON request with any value in any place is read or refused', () => {
  const json = Object.keys(SIGNALS).map((signal) => JSON.parse(encode(REAL, signal, 'json')))
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom({ toString: 1 }, { low: 1, high: -1 }, [[]], '1e400', -1),
  )
  let places = 0
  const sent = Object.assign({}, ...json)
  JSON.stringify(sent, (_, value) => {
    places++
    return value
  })
  fc.assert(
    fc.property(fc.noBias(fc.nat(places - 1)), odd, (place, other) => {
      let at = 0
      const body = JSON.stringify(sent, (_, value) => (at++ === place ? other : value))
      expectReadOrRefused(Buffer.from(body), 'json', 'traces')
    }),
    { numRuns: 2000 },
  )
})

test('counting the items of a large body ends on any bytes', () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 1 }), anyEncoding, anySignal, (unit, encoding, signal) => {
      try {
        expect(refuseCrowded(Buffer.alloc(500_000, unit), encoding, signal)).toBeUndefined()
      } catch (error) {
        expect(error).toBeInstanceOf(OtlpRefusal)
      }
    }),
    { numRuns: 50 },
  )
})
