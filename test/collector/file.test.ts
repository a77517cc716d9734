import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { readTraceFile } from '../../collector/file.ts'
import { TraceRequest } from '../../collector/otlp/schema.ts'
import { pathOf } from '../support/process.ts'
import { request, span } from '../support/traces.ts'

const [one, two] = [1, 2].map((id) => JSON.stringify(request([span({ id, name: `né ${id}` })])))
const both = request([1, 2].map((id) => span({ id, name: `né ${id}` })))
const read = (content) => readTraceFile(Buffer.from(content))

test.each([
  ['one request', JSON.stringify(both)],
  [
    'pretty-printed, with a BOM, CRLF and blank lines before',
    `\ufeff\r\n\r\n${JSON.stringify(both, null, 2).replaceAll('\n', '\r\n')}`,
  ],
  ['a line feed first', `\n${JSON.stringify(both, null, '\t')}`],
  ['an array of requests', `[${one},\n${two}]`],
  ['an array with a request on each line', `[\n${one},\n${two}\n]`],
  ['JSON Lines', `${one}\n${two}\n`],
  [
    'JSON Lines with a BOM, CRLF, blank lines and other signals',
    `\ufeff${one}\r\n\r\n{"resourceLogs":[]}\r\n{}\r\n  ${two}`,
  ],
  ['gzipped', gzipSync(`${one}\n${two}`)],
  ['gzipped twice over by appending', Buffer.concat([gzipSync(`${one}\n`), gzipSync(two)])],
])('reads %s', (_, content) => {
  expect(read(content).spans.map(({ name }) => name)).toEqual(['né 1', 'né 2'])
})

test('reads protobuf, also where its first bytes look like JSON', () => {
  expect(
    read(readFileSync(pathOf('test/fixtures/captures/openinference-openai/001.traces.pb.gz'))).spans.length,
  ).toBeGreaterThan(0)
  const lengths = new Set()
  for (let length = 0; length < 130; length++) {
    const spans = [{ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1), name: 'x'.repeat(length) }]
    const body = TraceRequest.encode({ resourceSpans: [{ scopeSpans: [{ spans }] }] }).finish()
    lengths.add(String.fromCharCode(body[1]))
    expect(read(body).spans).toHaveLength(1)
  }
  expect(lengths).toContain('{')
})

test.each([
  ['', 'is empty'],
  ['# Notes', 'neither OTLP/JSON in UTF-8 nor OTLP protobuf'],
  ['\n# Notes after a blank line', 'not a protobuf'],
  ['{"name": "package"}', 'no "resourceSpans"'],
  ['{"resourceSpans": []}', 'holds no spans'],
  [one.replace('0000000000000001"', '1"'), 'no usable span'],
  [gzipSync(one).subarray(0, 30), 'damaged gzip'],
])('says why it cannot read %#', (content, reason) => {
  expect(() => read(content)).toThrow(reason)
})

test.each([
  [`${one}\n\n${two.slice(0, 50)}`, 'line 3: not valid JSON'],
  [`${one.slice(0, 50)}\n${two}`, 'line 1: not valid JSON'],
])('names a damaged line, and reads the others %#', (content, reason) => {
  expect(read(content)).toMatchObject({ spans: [expect.anything()], damage: [expect.stringContaining(reason)] })
})
