import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeRequest, readRequest } from '../../collector/otlp/decode.ts'
import { encodeRequests } from '../../collector/otlp/encode.ts'
import { anyRequest } from '../support/any-request.ts'
import { request, span, times } from '../support/traces.ts'

const decodeAll = (lines) => [...lines].flatMap((line) => decodeRequest(Buffer.from(line), 'json').spans)
/** As the store has them, with the order of their keys. */
const stored = (spans) => JSON.stringify(spans, (_, part) => (typeof part === 'bigint' ? `${part}n` : part), 1)

test('whatever was decoded encodes to requests that decode to the same, wherever they are cut', () => {
  const header = fc.option(fc.constantFrom('staging', ' é & co', 'default'), { nil: undefined })
  fc.assert(
    fc.property(anyRequest, header, fc.constantFrom(0, 1500, 1e6), (sent, project, maxLength) => {
      const { spans } = readRequest(sent, project)
      expect(stored(decodeAll(encodeRequests(spans, maxLength)))).toBe(stored(spans))
    }),
    { numRuns: 300 },
  )
})

test('requests stay within their length, and use it', () => {
  const { spans } = readRequest(request(times(100, (index) => span({ id: index + 1 }))))
  const lines = [...encodeRequests(spans, 2000)]
  expect(lines.slice(0, -1).filter(({ length }) => length > 2000 || length < 1700)).toEqual([])
  expect(decodeAll(lines)).toHaveLength(100)
})

test('equal log records of one request stay apart, and those of a resend do not', () => {
  const sent = { resourceLogs: [{ scopeLogs: [{ logRecords: times(3, () => ({ body: { stringValue: 'tick' } })) }] }] }
  const twice = [...readRequest(sent).spans, ...readRequest(sent).spans]
  for (const maxLength of [0, 1e6])
    expect(new Set(decodeAll(encodeRequests(twice, maxLength)).map(({ spanId }) => spanId)).size).toBe(3)
})
