import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { readTraceFile } from '../../collector/files/read.ts'
import { LogsRequest, TraceRequest } from '../../collector/otlp/schema.ts'
import { fileFixture, readContent as read } from '../support/files.ts'
import { request, span } from '../support/traces.ts'

const requests = [1, 2].map((id) => request([span({ id, name: `né ${id}`, attributes: { text: '}]"\\' } })]))
const [one, two] = requests.map((each) => JSON.stringify(each))
const both = { resourceSpans: requests.flatMap(({ resourceSpans }) => resourceSpans) }
const pretty = (value) => JSON.stringify(value, null, 2)
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
const protobufOf = (name) => {
  const spans = [{ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1), name }]
  return TraceRequest.encode({ resourceSpans: [{ scopeSpans: [{ spans }] }] }).finish()
}
const prefixed = (...messages) =>
  Buffer.concat(messages.flatMap((body) => [Buffer.from(body.length.toString(16).padStart(8, '0'), 'hex'), body]))

test.each([
  ['one request', JSON.stringify(both)],
  ['pretty-printed, with a BOM, CRLF and blank lines before', `\ufeff\r\n\r\n${pretty(both).replaceAll('\n', '\r\n')}`],
  ['a line feed first', `\n${JSON.stringify(both, null, '\t')}`],
  ['many blank lines first', `${'\n'.repeat(5000)}${one}${two}`],
  ['pretty-printed with no indent', pretty(both).replace(/^ +/gm, '')],
  ['a resource on each line', JSON.stringify(both).replaceAll('{"resource":', '\n{"resource":')],
  ['pretty-printed one after another', requests.map(pretty).join('\n')],
  ['an array of requests', `[${one},\n${two}]`],
  ['an array with a request on each line', `[\n${one},\n${two}\n]`],
  ['a pretty-printed array', pretty(requests)],
  ['an array on each line', `[${one}]\n[]\n[${two}]`],
  ['JSON Lines', `${one}\n${two}\n`],
  [
    'JSON Lines with BOMs, CRLF, blank lines and other signals',
    `\ufeff${one}\r\n\r\n\ufeff{"resourceLogs":[]}\r\n{"resourceMetrics":[{}]}\r\n{}\r\n  ${two}`,
  ],
  ['UTF-16', utf16(`${one}\r\n${two}\r\n`)],
  ['UTF-16 with the high byte first', utf16(pretty(requests)).swap16()],
  ['gzipped', gzipSync(`${one}\n${two}`)],
  ['gzipped twice over by appending', Buffer.concat([gzipSync(`${one}\n`), gzipSync(two)])],
  ['messages after their lengths, some empty', prefixed(...[[], one, [], two].map((text) => Buffer.from(text)))],
])('reads %s, however it is chunked', async (_, content) => {
  const { spans } = await read(`${one}\n${two}`)
  expect(spans.map(({ name }) => name)).toEqual(['né 1', 'né 2'])
  for (const size of [1, 7, 65_536]) expect(await read(content, size)).toMatchObject({ spans, damage: [] })
})

test('reads the same where a chunk ends at any byte past those that tell the format', async () => {
  const content = `${' '.repeat(4096)}${one}\n{"resourceSpans":[\n${two}\nnoise\n${pretty(requests[0])}`
  const whole = await read(content)
  expect(whole).toMatchObject({ names: ['né 1', 'né 2', 'né 1'], damage: { length: 2 } })
  expect(await read(content, 1)).toEqual(whole)
})

test.each([
  'collector.jsonl',
  'collector.pb',
  'collector-zstd.json.bin',
  'collector-zstd.pb',
  'collector.jsonl.zst',
  'collector.pb.zst',
])("reads the spans and log records of the Collector's %s", async (name) => {
  const { spans } = await read(fileFixture('collector.jsonl'))
  for (const content of [fileFixture(name), Buffer.concat([fileFixture(name), fileFixture(name)])]) {
    const found = await read(content, 5)
    expect(found.spans.slice(-3)).toEqual(spans)
    expect(found).toMatchObject({ damage: [], rejections: [] })
    expect(found.names.slice(0, 3)).toEqual(['né 1', 'noted', 'né 2'])
  }
})

test('reads zstd that begins with a frame to be skipped', async () => {
  const content = Buffer.concat([Buffer.from('502a4d180400000001020304', 'hex'), fileFixture('collector.jsonl.zst')])
  expect((await read(content)).names).toEqual(['né 1', 'noted', 'né 2'])
})

describe('protobuf', () => {
  test('is told from JSON, also where its first bytes look like it', async () => {
    const lengths = new Set()
    for (let length = 0; length < 130; length++) {
      const body = protobufOf('x'.repeat(length))
      lengths.add(String.fromCharCode(body[1]))
      expect((await read(body)).spans).toHaveLength(1)
    }
    expect(lengths).toContain('{')
  })

  test.each([[{ timeUnixNano: 5 }], [{ severityText: 'INFO' }], [{ body: { stringValue: 'hi' } }]])(
    'logs are told from traces by a record as bare as %j',
    async (record) => {
      const body = LogsRequest.encode({ resourceLogs: [{ scopeLogs: [{}, { logRecords: [record] }] }] }).finish()
      expect(await read(body)).toMatchObject({ spans: [{ log: expect.anything() }], rejections: [] })
    },
  )
})

describe('Tempo', () => {
  const text = fileFixture('tempo.json').toString()
  const current = text.replace('instrumentationLibrarySpans', 'scopeSpans').replace('instrumentationLibrary', 'scope')
  test.each([
    ["Grafana's download", text],
    ['the first API', current],
    ['the second API', `{"trace":${current.replace('batches', 'resourceSpans')},"metrics":{}}`],
    ["Jaeger's third API", `{"result":${current.replace('batches', 'resourceSpans')}}`],
    ['early OTLP', text.replace('batches', 'resourceSpans')],
  ])('as in %s', async (_, content) => {
    expect((await read(content)).spans).toMatchObject([
      {
        project: 'shop',
        traceId: '5b8efff798038103d269b633813fc60c',
        spanId: 'eeee9b07ec3cb174',
        parentSpanId: null,
        kind: 'model',
        startNs: 1796083200000000001n,
        endNs: 1796083201000000003n,
        status: 'error',
        scope: 'shop.model',
        extras: { otelKind: 3, scopeVersion: '1.2' },
      },
    ])
  })
})

describe('Jaeger', () => {
  const text = fileFixture('jaeger.json').toString()
  const traceId = '0000000000000000a3ce929d0e0e4736'

  test('references, processes, tags and logs become what they were in OpenTelemetry', async () => {
    const [agent, chat, tool] = (await read(text)).spans
    expect(agent).toMatchObject({
      project: 'shop',
      traceId,
      spanId: '00f067aa0ba902b7',
      parentSpanId: null,
      startNs: 1796083200000001000n,
      endNs: 1796083202000001000n,
      status: 'ok',
      scope: 'shop.agent',
      resource: { 'service.name': 'shop', 'service.version': '7' },
      extras: { otelKind: 2, scopeVersion: '1.2', links: [{ traceId: 'bb'.padStart(32, '0') }] },
    })
    expect(chat).toMatchObject({
      parentSpanId: agent.spanId,
      status: 'unset',
      scope: 'shop.model',
      extras: { otelKind: 3, droppedAttributes: 4, traceState: 'a=b', links: [{ traceId, spanId: tool.spanId }] },
    })
    expect(chat.attributes).toEqual({
      'gen_ai.operation.name': 'chat',
      'gen_ai.usage.input_tokens': 100,
      'gen_ai.request.temperature': 0.5,
      stream: false,
      seed: '9007199254740993',
      digest: 'AQID',
      error: 'none',
    })
    expect(tool).toMatchObject({
      project: 'payments',
      parentSpanId: agent.spanId,
      status: 'error',
      statusMessage: 'card expired',
      events: [{ name: 'exception', timeNs: '1796083200600500000', attributes: { 'exception.type': 'CardError' } }],
    })
    expect(Object.keys(tool.attributes)).toEqual(['gen_ai.operation.name', 'gen_ai.tool.name'])
  })

  test('one trace by itself, or an array of them, reads the same', async () => {
    const traces = text.slice(text.indexOf('['), text.indexOf(', "total"'))
    for (const content of [traces, traces.slice(1, -1)]) expect(await read(content)).toEqual(await read(text))
  })

  test('a span with no start has no end either', async () => {
    const { spans } = await read(text.replace('1796083200000001', 'null'))
    expect(spans[0]).toMatchObject({ startNs: 0n, endNs: 0n })
  })

  test('a span with a bad time is left out alone', async () => {
    expect(await read(text.replace('"duration": 1000,', '"duration": "1ms",'))).toMatchObject({
      spans: { length: 2 },
      rejections: [expect.stringMatching(/^line 1: span "execute_tool refund": endTimeUnixNano/)],
    })
  })
})

test.each([
  ['', 'is empty'],
  ['# Notes', 'is neither JSON nor OTLP protobuf: line 1 begins "# Notes"'],
  ['\n# Notes after a blank line', 'line 2 begins'],
  [Buffer.from(one, 'utf16le'), 'UTF-16 with no BOM'],
  ['{"name": "package"}', 'line 1: JSON with no "resourceSpans"'],
  ['[\n{"trace_id": "ab", "span_id": "cd", "name": "chat"}]', 'line 2: a dump of spans'],
  ['{"spans": [{"trace_id": "ab", "name": "chat"}]}', 'a dump of spans'],
  ['{"name": "chat", "context": {"trace_id": "0xab"}}', 'a dump of spans'],
  ['{"traces": [{"traceID": "ab", "rootServiceName": "shop"}]}', 'a search in Tempo'],
  [gzipSync(one).subarray(0, 30), 'damaged gzip'],
  [fileFixture('collector.jsonl.zst').subarray(0, 60), 'damaged zstd'],
  [
    prefixed(protobufOf('a'), protobufOf('b')).subarray(0, -3),
    'message 2, at byte 41: the file ends after 34 of its 37',
  ],
  [Buffer.concat([prefixed(protobufOf('a')), Buffer.from('text')]), 'its length is damaged, or it is over'],
])('says why it cannot go on %#', async (content, reason) => {
  await expect(read(content)).rejects.toThrow(reason)
})

test.each([
  [`${one}\n\n${two.slice(0, 50)}`, 'line 3: not valid JSON (it is cut short)'],
  [`${one.slice(0, 50)}\n${two}`, 'line 1: not valid JSON (it is cut short)'],
  [`${one.slice(0, 18)}\r\n${two}`, 'line 1: not valid JSON (it is cut short)'],
  [`${one}\nExporter stopped\nat noon\n\n`, 'lines 2 to 3: expected a JSON object, and found "Exporter stopped"'],
  [`[\n${one},\n`, 'line 3: the file ends within the array of line 1'],
  [`${one}\n{"name": "package"}`, 'line 2: JSON with no "resourceSpans"'],
  [`${one}\n{"resourceSpans": 5}`, 'line 2: resourceSpans must be an array'],
  [`${one}\n{\n "a": NaN,\n "b": 1\n "c": 2\n}`, "line 5: not valid JSON (Expected ',' or '}' after property value"],
  [`{\n "a": [\n  1,\n  None\n ]\n}\n${two}`, "line 4: not valid JSON (Unexpected token 'N'"],
  [`${one}\n{"data":null,"total":0,"errors":[{"code":404,"msg":"trace not found"}]}`, 'trace not found'],
  [prefixed(protobufOf('a').subarray(0, 20), protobufOf('b')), 'message 1, at byte 0: not a protobuf'],
])('names what is damaged, and reads the rest %#', async (content, reason) => {
  expect(await read(content)).toMatchObject({ spans: [expect.anything()], damage: [expect.stringContaining(reason)] })
})

test.each([
  ['JSON Lines', '', Buffer.from(`${one}\n`)],
  ['an array', '[', Buffer.from(`${one},`)],
  ['gzip', '', gzipSync(`${one}\n`)],
  ['zstd', '', fileFixture('collector.jsonl.zst')],
  ['messages after their lengths', '', prefixed(protobufOf('a'))],
])('reads little ahead in %s with no end', async (_, start, repeated) => {
  let chunks = 0
  async function* endless() {
    yield Buffer.from(start)
    for (; ; chunks++) yield Buffer.concat(Array(100).fill(repeated))
  }
  let parts = 0
  for await (const _ of readTraceFile(endless())) if (++parts === 300) break
  expect(chunks).toBeLessThan(50)
})

test('a request with no end is refused at the limit', async () => {
  async function* endless() {
    const zeros = Buffer.alloc(2 ** 20)
    yield Buffer.from(protobufOf('a'))
    for (;;) yield zeros
  }
  await expect(readTraceFile(endless()).next()).rejects.toThrow(/is over \d+ MiB/)
})
