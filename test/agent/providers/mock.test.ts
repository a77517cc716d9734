import { expect, test } from 'vitest'
import { DUMMY_KEY, startModelServer } from '../../support/model-server.ts'
import { sql } from '../../support/script.ts'
import { extended, QUESTION, sharedModel } from './support.ts'

// The other suites mean something only if the mock servers do refuse a bad request.

const PATHS = { anthropic: 'messages', openai: 'responses', compatible: 'chat/completions' }
const MODELS = {
  anthropic: sharedModel('anthropic'),
  openai: sharedModel('openai'),
  compatible: sharedModel('compatible'),
}

function post(url, format, body) {
  const headers = { 'x-api-key': DUMMY_KEY, authorization: `Bearer ${DUMMY_KEY}`, 'anthropic-version': '2026-10-21' }
  return fetch(`${url}/v1/${PATHS[format]}`, { method: 'POST', headers, body: JSON.stringify(body) })
}

const set = (pick, changes) => (body) => Object.assign(pick(body), changes)

test.each([
  ['anthropic', 'without a result', (body) => body.messages[2].content.reverse()],
  ['anthropic', 'non-whitespace', set((body) => body.messages[0].content[0], { text: ' ' })],
  ['anthropic', 'invalid name', set((body) => body.tools[0], { name: 'run sql' })],
  ['anthropic', 'signature', set((body) => body.system[0], { text: 'Another.' })],
  ['anthropic', 'signature', set((body) => body.tools[0], { description: 'Another.' })],
  ['anthropic', 'signature', set((body) => body.messages[0].content[0], { text: 'Another?' })],
  ['anthropic', 'signature', set((body) => body.messages[1].content[0], { thinking: 'Another.' })],
  ['anthropic', 'forced', set((body) => body, { tool_choice: { type: 'any' } })],
  ['anthropic', 'temperature', set((body) => body, { temperature: 0 })],
  ['openai', 'store', set((body) => body, { store: undefined })],
  ['openai', 'strict must be set', set((body) => body.tools[0], { strict: undefined })],
  ['openai', 'invalid schema', set((body) => body.tools[0], { strict: true })],
  ['openai', "required 'reasoning' item", (body) => body.input.splice(1, 1)],
  ['openai', 'without a result', (body) => body.input.splice(3, 1)],
  ['compatible', 'system message', set((body) => body.messages.at(-1), { role: 'system' })],
  ['compatible', 'grammar', set((body) => body.tools[0].function.parameters, { maxLength: 2000 })],
  ['compatible', 'grammar', set((body) => body.tools[0].function.parameters, { pattern: '^[\\d]$' })],
  ['compatible', 'no such call', set((body) => body.messages[3], { tool_call_id: 'another' })],
  ['compatible', 'as JSON', set((body) => body.messages[2].tool_calls[0].function, { arguments: '{' })],
])('%s refuses: %s', async (format, complaint, spoil) => {
  const model = MODELS[format]
  const reply = await model.ask(sql('SELECT 1'))
  await model.open()({ messages: extended([QUESTION], reply) })
  const [, body] = model.bodies
  spoil(body)
  const response = await post(model.server.url, format, body)
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(complaint)])
  expect(model.server.breaches.splice(0)).toHaveLength(1)
})

test.each(['anthropic', 'openai'])('%s has no cache entry for a prompt whose end was replaced', async (format) => {
  MODELS[format].play({ text: 'Yes.' })
  const long = { role: 'user', text: 'Some history. '.repeat(500) }
  for (const text of ['Plan: one', 'Plan: two'])
    expect(
      (await MODELS[format].open()({ messages: [long, { role: 'user', text }], cacheKey: 'chat' })).usage.cacheRead,
    ).toBe(0)
})

test('closing fails once a rule was broken', async () => {
  const server = await startModelServer('compatible')
  await (await post(server.url, 'compatible', { model: 'scripted', stream: true, messages: [] })).text()
  await expect(server.close()).rejects.toThrow(/must begin with a user message/)
})
