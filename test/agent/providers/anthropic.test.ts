import Anthropic from '@anthropic-ai/sdk'
import { expect, test } from 'vitest'
import { DUMMY_KEY } from '../../support/model-server.ts'
import { atOnce, sql, use } from '../../support/script.ts'
import { extended, QUESTION, sharedModel } from './support.ts'

const model = sharedModel('anthropic')
const ANSWER = { text: 'Three.' }
const refusal = (message) => ({
  status: 400,
  body: { type: 'error', error: { type: 'invalid_request_error', message } },
})
const typesIn = ({ content }) => content.map(({ type }) => type)

test('asks for the version of the API whose types the SDK has', async () => {
  await model.ask(ANSWER)
  const client = new Anthropic({ apiKey: DUMMY_KEY, baseURL: model.server.url })
  const { req } = await client.buildRequest({ method: 'post', path: '/v1/messages' })
  expect(model.server.headers[0]['anthropic-version']).toBe(req.headers.get('anthropic-version'))
})

test('sends thinking back in order, and results before any text', async () => {
  const reply = await model.ask(atOnce({ text: 'Looking.' }, sql('SELECT 1')), ANSWER)
  expect(reply.thoughts).toMatch(/^Thought \d+\.$/)
  await model.open()({ messages: extended([QUESTION], reply) })
  expect(model.bodies[1].messages.map(typesIn)).toEqual([
    ['text'],
    ['thinking', 'redacted_thinking', 'text', 'tool_use'],
    ['tool_result', 'text'],
  ])
})

test('goes on without thinking that the server can no longer verify', async () => {
  const reply = await model.ask(sql('SELECT 1'), ANSWER)
  expect((await model.open()({ system: 'Another.', messages: extended([QUESTION], reply) })).stop).toBe('end')
  expect(model.server.breaches.splice(0)).toEqual([expect.stringContaining('Invalid `signature`')])
  expect(typesIn(model.bodies[1].messages[1])).toEqual(['tool_use'])
})

test('is refused once in a chat, and sends back the thinking that came after', async () => {
  let messages = extended([QUESTION], await model.ask(sql('SELECT 1')))
  const ask = model.open()
  for (const _ of [1, 2, 3]) messages = extended(messages, await ask({ system: 'Another.', messages }))
  expect(model.server.breaches.splice(0)).toEqual([expect.stringContaining('Invalid `signature`')])
  const replies = model.bodies.at(-1).messages.filter(({ role }) => role === 'assistant')
  expect(replies.map((reply) => typesIn(reply)[0])).toEqual(['tool_use', 'thinking', 'thinking'])
})

test('shares the cached system prompt between chats, and caches nothing without a key', async () => {
  model.play(ANSWER)
  const [ask, system] = [model.open(), 'Be exact. '.repeat(400)]
  expect((await ask({ system })).usage).toMatchObject({ cacheRead: 0, cacheWrite: 0 })
  const { usage } = await ask({ system, cacheKey: 'one' })
  expect(usage).toMatchObject({ cacheRead: 0, cacheWrite: usage.input })
  expect(
    (await ask({ system, cacheKey: 'two', messages: [{ role: 'user', text: 'Why?' }] })).usage.cacheRead,
  ).toBeGreaterThan(1000)
})

test.each([
  ['claude-sonnet-5-5', 'low', 'adaptive'],
  ['claude-haiku-5-5', 'low', 'adaptive'],
  ['claude-opus-4-5-20251101', 'low', undefined],
  ['claude-sonnet-4-6', 'low', undefined],
  ['claude-haiku-4-5', undefined, undefined],
  ['claude-sonnet-4-20250514', undefined, undefined],
  ['claude-3-7-sonnet-20250219', undefined, undefined],
  ['my-gateway-alias', undefined, undefined],
])('%s gets effort %s and thinking %s', async (name, effort, thinking) => {
  model.play(ANSWER)
  await model.open({ model: name })()
  expect([model.bodies[0].output_config?.effort, model.bodies[0].thinking?.type]).toEqual([effort, thinking])
  expect(model.bodies[0].tools).toMatchObject([{ strict: false, eager_input_streaming: true }])
})

test('leaves out what a model refuses, from then on', async () => {
  model.play(
    refusal('This model does not support the effort parameter.'),
    refusal('max_tokens: 8000 > 4096, which is the maximum'),
    ANSWER,
  )
  const ask = model.open({ model: 'claude-verse-7' })
  for (const _ of [1, 2]) expect((await ask({ maxOutputTokens: 8000 })).stop).toBe('end')
  expect(model.bodies.map((body) => [body.output_config?.effort, body.max_tokens])).toEqual([
    ['low', 8000],
    [undefined, 8000],
    [undefined, 4096],
    [undefined, 4096],
  ])
})

test('keeps what was not the cause of a refusal', async () => {
  model.play(refusal('Despite every effort, no.'), refusal('Despite every effort, no.'), ANSWER)
  const ask = model.open({ model: 'claude-sonnet-5-5' })
  expect([(await ask()).stop, (await ask()).stop]).toEqual(['error', 'end'])
  expect(model.bodies[2].output_config).toEqual({ effort: 'low' })
})

test('continues a paused reply, as one reply', async () => {
  const usage = { input: 100, output: 10 }
  const reply = await model.ask(
    { text: 'First,', reason: 'pause_turn', usage },
    { ...sql('SELECT 1'), text: ' this.', usage },
    ANSWER,
  )
  expect(reply).toMatchObject({ text: 'First, this.', stop: 'tools', usage: { input: 200, output: 20 } })
  expect((await model.open()({ messages: extended([QUESTION], reply) })).stop).toBe('end')
})

test('gives up on a reply that always pauses', async () => {
  expect((await model.ask({ text: 'More.', reason: 'pause_turn' })).stop).toBe('length')
  expect(model.bodies).toHaveLength(4)
})

test('discards a reply that failed its schema', async () => {
  const failed = { ...sql('DROP'), reason: 'schema_enforcement_failed' }
  expect(await model.ask(failed, ANSWER)).toMatchObject({ ...ANSWER, calls: [], stop: 'end' })
  expect(await model.ask(failed)).toMatchObject({ calls: [], stop: 'error', error: expect.stringContaining('schema') })
})

test('reads the other stop reasons', async () => {
  expect((await model.ask({ ...ANSWER, reason: 'stop_sequence' })).stop).toBe('end')
  expect(await model.ask({ ...ANSWER, reason: 'model_context_window_exceeded' })).toMatchObject({
    stop: 'overflow',
    error: expect.stringContaining('historyTokens'),
  })
})

test('a call with no arguments has an empty object', async () => {
  expect((await model.ask(use('run_sql', ''))).calls[0].arguments).toBe('{}')
})

test('a 429 that names no wait is a spend cap', async () => {
  expect((await model.ask({ status: 429, headers: {} })).error).toMatch(/spend cap/)
  expect(model.bodies).toHaveLength(1)
})
