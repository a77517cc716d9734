import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { pathOf } from '../support/process.ts'
import { startTestServer } from '../support/server.ts'

// Each case has the shape of a fault that users of other backends have reported.

let server
beforeAll(async () => {
  server = await startTestServer()
})
afterAll(() => server.close())

async function load(name) {
  const response = await server.post(readFileSync(pathOf(`test/fixtures/cases/${name}.json`)), {
    'content-type': 'application/json; charset=utf-8',
  })
  expect([response.status, await response.json()]).toEqual([200, {}])
  await server.settle()
  const from = (view, columns, rest = '') =>
    server.sql(`SELECT ${columns} FROM ${view} WHERE project = 'case-${name}' ${rest}`)
  const attributes = async () =>
    (await from('spans', 'attributes', 'ORDER BY span_id')).map((row) => JSON.parse(row.attributes))
  return { from, attributes }
}

const TOTALS = 'span_count, model_calls, input_tokens, output_tokens'

test('tokens that a parent repeats count once', async () => {
  const { from, attributes } = await load('parent-child-double-count')
  expect(await from('turns', `${TOTALS}, cost_usd`)).toEqual([
    { span_count: 4, model_calls: 2, input_tokens: 300, output_tokens: 30, cost_usd: expect.closeTo(0.00045, 10) },
  ])
  expect((await attributes())[0]).toMatchObject({ 'gen_ai.usage.input_tokens': 300, 'gen_ai.usage.output_tokens': 30 })
})

test('cached tokens count once, whether or not the input count holds them', async () => {
  const { from } = await load('cached-tokens-counted-twice')
  const turn = { input_tokens: 10_000, cached_input_tokens: 9000, cache_write_tokens: 900, output_tokens: 200 }
  expect(await from('turns', `${Object.keys(turn)}, cost_usd`)).toEqual(
    Array(2).fill({ ...turn, cost_usd: expect.closeTo(0.003125, 10) }),
  )
})

test('a NUL is kept, and the text after it is found', async () => {
  const { from, attributes } = await load('nul-byte')
  expect((await attributes())[1]['gen_ai.tool.call.result']).toBe('left\0right')
  expect(await from('messages', 'text', "AND text LIKE '%right%'")).toEqual([{ text: 'left\0right' }])
})

test('half a surrogate pair becomes U+FFFD, and JSON functions still work', async () => {
  const { from, attributes } = await load('lone-surrogate')
  const [, tool, model] = await attributes()
  expect(tool).toMatchObject({ 'gen_ai.tool.call.result': 'cut \ufffd', note: 'whole 🌲' })
  expect(model['gen_ai.output.messages']).toContain('tail \\ud83c')
  expect(await from('turns', `${TOTALS}, output`)).toEqual([
    { span_count: 3, model_calls: 1, input_tokens: 12, output_tokens: 3, output: 'tail \ufffd' },
  ])
  expect(await from('spans', `count(attributes ->> 'gen_ai.operation.name') AS n`)).toEqual([{ n: 3 }])
})

test('NaN and Infinity read back by name, and count as absent', async () => {
  const { from, attributes } = await load('nan-value')
  expect((await attributes())[0]).toMatchObject({
    'output.value': '{"mean": NaN, "rows": 3}',
    score: 'NaN',
    limit: 'Infinity',
  })
  expect(await from('turns', TOTALS)).toEqual([{ span_count: 3, model_calls: 2, input_tokens: 40, output_tokens: 9 }])
})

test('ids in upper-case hex and in base64 read back as lower-case hex', async () => {
  const { from } = await load('hex-and-base64-ids')
  const trace_id = 'ca5e0701abababababababababababab'
  expect(await from('spans', 'trace_id, span_id, parent_span_id', 'ORDER BY span_id')).toEqual([
    { trace_id, span_id: '5a07cdef00000001', parent_span_id: null },
    { trace_id, span_id: '5a07cdef00000002', parent_span_id: '5a07cdef00000001' },
    { trace_id, span_id: '5a07cdef00000003', parent_span_id: '5a07cdef00000001' },
  ])
})

test('of two copies of a span the later one stays, however often they are sent', async () => {
  for (const _ of [1, 2]) {
    const { from } = await load('duplicate-span')
    expect(await from('spans', 'duration_ms', 'ORDER BY span_id')).toEqual([
      { duration_ms: 1000 },
      { duration_ms: 800 },
    ])
    expect(await from('turns', TOTALS)).toEqual([{ span_count: 2, model_calls: 1, input_tokens: 50, output_tokens: 5 }])
  }
})

test('a trace with no root is a turn, named after its earliest top span', async () => {
  const { from } = await load('missing-root')
  expect(await from('turns', `name, duration_ms, ${TOTALS}`)).toEqual([
    {
      name: 'invoke_agent helper',
      duration_ms: 1500,
      span_count: 3,
      model_calls: 1,
      input_tokens: 60,
      output_tokens: 6,
    },
  ])
  expect(await from('spans', 'count(*) AS n', "AND parent_span_id = '5a09cdef00000099'")).toEqual([{ n: 2 }])
})

test('a key can be both a value and a prefix', async () => {
  const { from, attributes } = await load('key-leaf-and-prefix')
  const [read] = await attributes()
  expect(Object.keys(read)).toHaveLength(11)
  expect(read).toMatchObject({
    'gen_ai.prompt': 'Name a tree.',
    shelf: 'top',
    'shelf.row': 2,
    'box.size': 3,
    box: 'red',
  })
  expect(await from('messages', 'role, text', 'ORDER BY position')).toEqual([
    { role: 'user', text: 'Name a tree.' },
    { role: 'assistant', text: 'Oak.' },
  ])
})

test('escapes in JSON text are decoded once', async () => {
  const { from } = await load('escaped-non-ascii')
  expect(await from('turns', 'input, output')).toEqual([{ input: '天气 café 🌲', output: 'type \\u00e9 x' }])
  expect(await server.sql("SELECT turn_id FROM messages WHERE text LIKE '%天气%'")).toEqual([
    { turn_id: 'ca5e1301abababababababababababab' },
  ])
})
