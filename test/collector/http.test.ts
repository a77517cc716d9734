import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { receiveOverHttp } from '../../collector/http.ts'
import { createIntake, MAX_REQUEST_BYTES } from '../../collector/intake.ts'
import { RpcStatus, TraceRequest, TraceResponse } from '../../collector/otlp/schema.ts'
import { IN_MEMORY, openDuckDB } from '../../store/duckdb/open.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, request, say, span, traceIdOf } from '../support/traces.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
})
afterAll(() => server.close())

const PROTOBUF = { 'content-type': 'application/x-protobuf' }
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer())
const protobufOf = (spans) => {
  const ids = ({ traceId, spanId }) => ({ traceId: Buffer.from(traceId, 'hex'), spanId: Buffer.from(spanId, 'hex') })
  return TraceRequest.encode(TraceRequest.fromObject(request(spans.map((one) => ({ ...one, ...ids(one) }))))).finish()
}
const stored = async (trace, columns = 'name') => {
  await server.settle()
  return server.sql(`SELECT ${columns} FROM spans WHERE trace_id = '${traceIdOf(trace)}' ORDER BY span_id`)
}
const postChunked = (chunks, headers) =>
  fetch(`${server.url}/v1/traces`, {
    method: 'POST',
    headers,
    body: Readable.toWeb(Readable.from(chunks)),
    duplex: 'half',
  })

test('answers in the encoding of the request', async () => {
  const json = await server.post(request([span({ trace: 1, id: 1 })]))
  expect([json.status, json.headers.get('content-type'), await json.text()]).toEqual([200, 'application/json', '{}'])
  const binary = await server.post(protobufOf([span({ trace: 1, id: 2 })]), PROTOBUF)
  expect([binary.status, binary.headers.get('content-type'), await binary.text()]).toEqual([
    200,
    'application/x-protobuf',
    '',
  ])
  expect(await stored(1)).toHaveLength(2)
})

test('takes a gzipped body in chunks', async () => {
  const body = gzipSync(protobufOf([span({ trace: 2, id: 1, name: 'zipped' })]))
  const response = await postChunked([body.subarray(0, 9), body.subarray(9)], {
    ...PROTOBUF,
    'content-encoding': 'gzip',
  })
  expect(response.status).toBe(200)
  expect(await stored(2)).toEqual([{ name: 'zipped' }])
})

test.each([['{}'], [''], ['{"resourceSpans":null,"later":1}']])('an empty request succeeds: %j', async (body) => {
  expect((await server.post(body)).status).toBe(200)
})

test('rejects single bad spans and keeps the rest', async () => {
  let nested = { stringValue: 'deep' }
  for (let level = 0; level < 40; level++) nested = { arrayValue: { values: [nested] } }
  const good = span({ trace: 3, id: 1, name: 'good' })
  const bad = [
    { ...good, name: 'short', spanId: 'abc' },
    { ...good, traceId: '0'.repeat(32) },
    { ...good, startTimeUnixNano: 'yesterday' },
    { ...good, attributes: { not: 'a list' } },
    { ...good, attributes: [{ key: 'deep', value: nested }] },
    null,
  ]
  const { partialSuccess } = await (await server.post(request([...bad, good]))).json()
  expect(partialSuccess.rejectedSpans).toBe('6')
  expect(partialSuccess.errorMessage).toContain('span "short": spanId must be 8 bytes (16 hex digits)')
  expect(await stored(3)).toEqual([{ name: 'good' }])

  const reply = TraceResponse.decode(
    await bytesOf(await server.post(protobufOf([{ ...good, spanId: 'ab' }]), PROTOBUF)),
  )
  expect(Number(reply.partialSuccess.rejectedSpans)).toBe(1)
})

test.each([
  ['broken JSON', '{"resourceSpans": [', {}, 400, /not valid JSON/],
  ['JSON of another shape', '{"resourceSpans": 5}', {}, 400, /resourceSpans must be an array/],
  ['a JSON array', '[]', {}, 400, /must be an object/],
  ['gzip that is not declared', gzipSync('{}'), {}, 400, /set Content-Encoding: gzip/],
  ['gzip that is not gzip', '{}', { 'content-encoding': 'gzip' }, 400, /not valid gzip/],
  ['another type', '{}', { 'content-type': 'text/plain' }, 415, /application\/json or application\/x-protobuf/],
  ['another compression', '{}', { 'content-encoding': 'br' }, 415, /Send gzip/],
  ['a gzip bomb', gzipSync(Buffer.alloc(MAX_REQUEST_BYTES + 1)), { 'content-encoding': 'gzip' }, 413, /64 MiB/],
])('refuses %s with a reason', async (_, body, headers, status, message) => {
  const response = await server.post(body, headers)
  expect([response.status, (await response.json()).message]).toEqual([status, expect.stringMatching(message)])
})

test('refuses protobuf with a protobuf status', async () => {
  const broken = await server.post(Buffer.from([0x0a, 0x7f, 0x01]), PROTOBUF)
  expect([broken.status, RpcStatus.decode(await bytesOf(broken)).message]).toEqual([
    400,
    expect.stringContaining('protobuf'),
  ])
  const huge = await postChunked(Array(65).fill(Buffer.alloc(2 ** 20)), PROTOBUF)
  expect([huge.status, RpcStatus.decode(await bytesOf(huge)).message]).toEqual([413, expect.stringContaining('64 MiB')])
})

test('a sender that announces too much and then stalls is refused too', async () => {
  const headers = { ...PROTOBUF, 'content-length': MAX_REQUEST_BYTES + 1 }
  const stalled = httpRequest(`${server.url}/v1/traces`, { method: 'POST', headers })
  stalled.write('x')
  const [response] = await once(stalled, 'response')
  stalled.destroy()
  expect([response.statusCode, response.headers.connection]).toEqual([413, 'close'])
})

test('only POST is allowed', async () => {
  const response = await fetch(`${server.url}/v1/traces`)
  expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST'])
})

test('attributes of every type read back as sent', async () => {
  const attributes = `[
    {"key":"big","value":{"intValue":9007199254740993}}, {"key":"min","value":{"intValue":"-9223372036854775808"}},
    {"key":"small","value":{"intValue":-3}}, {"key":"half","value":{"doubleValue":0.5}}, {"key":"no","value":{"boolValue":false}},
    {"key":"blank","value":{"stringValue":""}}, {"key":"none","value":{}}, {"key":"raw","value":{"bytesValue":"AAE="}},
    {"key":"digits","value":{"stringValue":"x: 12345678901234567890"}}, {"key":"__proto__","value":{"stringValue":"mine"}},
    {"key":"list","value":{"arrayValue":{"values":[{"kvlistValue":{"values":[{"key":"a","value":{"intValue":"1"}}]}}]}}}]`
  const times = '"start_time_unix_nano":1796083200000000001,"endTimeUnixNano":1796083200000000101'
  const one = `{"traceId":"${traceIdOf(4)}","span_id":"00000000000000aa","status":{"code":"STATUS_CODE_ERROR"},${times},"attributes":${attributes}}`
  await server.send(`{"resource_spans":[{"scopeSpans":[{"spans":[${one}]}]}]}`)
  expect(await stored(4, 'project, status, duration_ms, attributes')).toEqual([
    {
      project: 'default',
      status: 'error',
      duration_ms: 0.0001,
      attributes:
        '{"big":"9007199254740993","min":"-9223372036854775808","small":-3,"half":0.5,"no":false,"blank":"","none":null,' +
        '"raw":"AAE=","digits":"x: 12345678901234567890","__proto__":"mine","list":[{"a":1}]}',
    },
  ])
})

test('protobuf keeps zero, false, negative and huge values, and survives broken UTF-8', async () => {
  const attributes = { zero: 0, no: false, minus: -5, blank: '', cut: 'abcdefXX' }
  const one = span({ trace: 5, id: 1, attributes })
  one.attributes.push(
    { key: 'big', value: { intValue: '9007199254740993' } },
    { key: 'nan', value: { doubleValue: Number.NaN } },
  )
  const body = Buffer.from(protobufOf([one]))
  body.set([0xff, 0x21], body.indexOf('XX'))
  await server.send(body, PROTOBUF)
  expect(JSON.parse((await stored(5, 'attributes'))[0].attributes)).toEqual({
    ...attributes,
    cut: 'abcdef\ufffd!',
    big: '9007199254740993',
    nan: 'NaN',
  })
})

test('the project is the header, else the OpenInference project, else the service of the topmost span', async () => {
  const named = { 'openinference.project.name': 'named' }
  await server.send(request(agentTurn([say('a')], { trace: 6 }), named), { 'x-tracehound-project': 'header' })
  await server.send(request(agentTurn([say('a')], { trace: 7 }), named))
  const [child, root] = agentTurn([say('a')], { trace: 8 })
  await server.send(request([child], { 'service.name': 'gateway' }))
  await server.send(request([root], { 'service.name': 'front' }))
  const projects = async (trace) => (await stored(trace, 'project')).map((row) => row.project)
  expect([await projects(6), await projects(7), await projects(8)]).toEqual([
    ['header', 'header'],
    ['named', 'named'],
    ['front', 'front'],
  ])
})

test('answers only after the commit, and with 503 while the queue is full or the store fails', async () => {
  const telemetry = await openDuckDB(IN_MEMORY)
  let release: () => void
  let gate = new Promise<void>((resolve) => {
    release = resolve
  })
  const errors = []
  const intake = createIntake({
    append: (spans) => gate.then(() => telemetry.append(spans)),
    onCommitted: () => undefined,
    onError: (error) => errors.push(error),
    queueBytes: 100,
  })
  const post = (trace) => {
    const body = JSON.stringify(request([span({ trace, id: 1 })]))
    const headers = { 'content-type': 'application/json' }
    return receiveOverHttp(new Request('http://127.0.0.1/v1/traces', { method: 'POST', headers, body }), intake)
  }
  const pending = () => telemetry.changes.pending({ recipe: '', quietBefore: 0 })

  const first = post(1)
  const second = await post(2)
  expect([second.status, second.headers.get('retry-after')]).toEqual([503, '1'])
  expect(await Promise.race([first, 'unanswered'])).toBe('unanswered')
  release()
  expect([(await first).status, await pending()]).toEqual([200, 1])

  gate = Promise.reject(new Error('disk full'))
  gate.catch(() => undefined)
  expect([(await post(3)).status, errors]).toEqual([503, [new Error('disk full')]])
  gate = Promise.resolve()
  expect([(await post(3)).status, await pending()]).toEqual([200, 2])
  await telemetry.close()
})
