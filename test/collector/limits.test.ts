import protobuf from 'protobufjs'
import { expect, test } from 'vitest'
import { createIntake } from '../../collector/intake.ts'
import { createSpanCheck, LIMITS } from '../../collector/limits.ts'
import { request, span, spanIdOf, times, traceIdOf } from '../support/traces.ts'

async function submit(body, options = {}) {
  const stored = []
  const append = async (spans) => void stored.push(...spans.map((received) => received.span.name))
  const intake = createIntake({ append, onCommitted() {}, onError() {} })
  const isBytes = body instanceof Uint8Array
  const bytes = isBytes ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body))
  return intake.submit({ signal: 'traces', encoding: isBytes ? 'protobuf' : 'json', body: bytes, ...options }).then(
    (rejections) => ({ stored, rejections }),
    ({ status, message }) => ({ stored, status, message }),
  )
}

/** Bytes within messages within messages, by their field numbers. */
const within = (fields: number[], inner: Uint8Array) =>
  fields.reduceRight(
    (bytes, field) =>
      protobuf.Writer.create()
        .uint32(field * 8 + 2)
        .bytes(bytes)
        .finish(),
    inner,
  )
const empties = (field: number, count: number) => Buffer.alloc(count * 2, Buffer.from([field * 8 + 2, 0]))
const inSpans = (items: string) => `{"resourceSpans":[{"scopeSpans":[{"spans":[${items}]}]}]}`
const inValue = (value: string) => inSpans(`{"attributes":[{"value":${value}}]}`)
const { spans, attributes, values } = LIMITS.request

test.each([
  ['spans in protobuf', () => within([1, 2], empties(2, spans + 1)), '200,000 resources, scopes, spans'],
  ['spans in JSON', () => inSpans(`${'{},'.repeat(spans)}{}`), '200,000 resources, scopes, spans'],
  ['events in protobuf', () => within([1, 2, 2], empties(11, attributes + 1)), '1,000,000 attributes'],
  ['events in JSON', () => inSpans(`{"events":[${'{},'.repeat(attributes)}{}]}`), '1,000,000 attributes'],
  ['values in protobuf', () => within([1, 2, 2, 9, 2, 5], empties(1, values + 1)), '2,000,000 nested values'],
  ['values in JSON', () => inValue(`{"arrayValue":{"values":[${'0,'.repeat(values)}0]}}`), '2,000,000 nested values'],
  ['levels of JSON', () => '{"":'.repeat(values + 1000), '2,000,000 nested values'],
  [
    'copies of a large resource',
    () =>
      request(
        times(200, (index) => span({ id: index + 1 })),
        { large: 'x'.repeat(2 ** 20) },
      ),
    'over 128 MiB',
  ],
])('a request of too many %s is refused whole', async (_, bodyOf, message) => {
  expect(await submit(bodyOf())).toEqual({ stored: [], status: 413, message: expect.stringContaining(message) })
})

test('brackets, commas and quotes inside a text count for nothing', async () => {
  const text = '\\"[{},'.repeat(spans * 2)
  expect(await submit(request([span({ id: 1, name: 'taken', attributes: { text } })]))).toEqual({
    stored: ['taken'],
    rejections: [],
  })
})

test('a value that nests 10,000 deep is refused in both encodings', async () => {
  const ids = `"traceId":"${traceIdOf(1)}","spanId":"${spanIdOf(1)}"`
  const deep = `${'{"arrayValue":{"values":['.repeat(10_000)}${']}}'.repeat(10_000)}`
  expect(await submit(inSpans(`{${ids},"attributes":[{"key":"a","value":${deep}}]},{${ids},"name":"fine"}`))).toEqual({
    stored: ['fine'],
    rejections: [expect.stringContaining('deeper than 32 levels')],
  })
  const nested = within([9, 2, ...times(10_000, () => [5, 1])], Buffer.alloc(0))
  const one = Buffer.concat([within([1], Buffer.alloc(16, 1)), within([2], Buffer.alloc(8, 1)), nested])
  const answer = await submit(within([1, 2, 2], one))
  expect([answer.stored, answer.message ?? answer.rejections[0]]).toEqual([[], expect.stringMatching(/deep|depth/)])
})

test('a span with too many attributes or events is rejected alone, and stops an import', async () => {
  const keyed = (count) => Object.fromEntries(times(count, (index) => [[`key.${index}`, true]]))
  const body = request([
    span({ id: 1, name: 'at the limit', attributes: keyed(LIMITS.perSpan) }),
    span({ id: 2, name: 'wide', attributes: keyed(LIMITS.perSpan + 1) }),
    span({ id: 3, name: 'eventful', events: Array(LIMITS.perSpan + 1).fill({}) }),
  ])
  expect(await submit(body)).toEqual({
    stored: ['at the limit'],
    rejections: [
      expect.stringMatching(/"wide".*50,000 attributes/),
      expect.stringMatching(/"eventful".*50,000 events/),
    ],
  })
  expect(await submit(body, { imported: true })).toMatchObject({ stored: [], status: 413 })
})

test('a trace takes so many spans and no more, and a resent one counts once', () => {
  const faultIn = createSpanCheck({ spans: 3, characters: 100 })
  const check = (trace, id) =>
    faultIn({ traceId: traceIdOf(trace), spanId: spanIdOf(id), attributes: {}, events: [], extras: {} })
  expect([1, 1, 2, 1, 3, 2].map((id) => check(1, id))).toEqual(Array(6).fill(undefined))
  expect([check(1, 4), check(1, 3), check(2, 4)]).toEqual([expect.stringContaining('3 spans'), undefined, undefined])
})

test('a trace takes so much text and no more, and a resent span counts once', () => {
  const faultIn = createSpanCheck({ spans: 10, characters: 100 })
  const check = (id, length) =>
    faultIn({
      traceId: traceIdOf(1),
      spanId: spanIdOf(id),
      attributes: { '': ['x'.repeat(length)] },
      events: [],
      extras: {},
    })
  expect([check(1, 60), check(1, 60), check(2, 41), check(3, 40)]).toEqual([
    undefined,
    undefined,
    expect.stringContaining('100 characters'),
    undefined,
  ])
})
