import { expect, test } from 'vitest'
import { atOnce, sql } from '../../support/script.ts'
import { extended, QUESTION, sharedModel } from './support.ts'

const model = sharedModel('openai')
const ANSWER = { text: 'Three.' }
const kindsIn = ({ input }) => input.map(({ type, role }) => type ?? role)

test('replays every output item, with its encrypted reasoning and its phase', async () => {
  const reply = await model.ask(atOnce({ text: 'Looking.' }, sql('SELECT 1')), ANSWER)
  expect(reply.thoughts).toMatch(/^Thought \d+\.$/)
  await model.open()({ messages: extended([QUESTION], reply) })
  expect(kindsIn(model.bodies[1])).toEqual([
    'user',
    'reasoning',
    'message',
    'function_call',
    'function_call_output',
    'user',
  ])
  expect(model.bodies[1]).toMatchObject({ store: false, tools: [{ strict: false }] })
})

test('does not replay reasoning that came unencrypted', async () => {
  const events = (usual) =>
    JSON.parse(JSON.stringify(usual, (key, value) => (key === 'encrypted_content' ? null : value)))
  const reply = await model.ask({ ...sql('SELECT 1'), events }, ANSWER)
  await model.open()({ messages: extended([QUESTION], reply) })
  expect(kindsIn(model.bodies[1])).toEqual(['user', 'function_call', 'function_call_output', 'user'])
})

test('goes on without reasoning that the server can no longer read', async () => {
  const reply = await model.ask(sql('SELECT 1'), ANSWER)
  expect((await model.open({ model: 'another' })({ messages: extended([QUESTION], reply) })).stop).toBe('end')
  expect(model.server.breaches.splice(0)).toEqual([expect.stringContaining('could not be verified')])
})

test.each([
  ['gpt-6.1-terra', 'low', 'explicit'],
  ['gpt-5.6-luna', 'low', 'explicit'],
  ['gpt-5-mini', 'low', undefined],
  ['o3', 'low', undefined],
  ['gpt-5-pro', undefined, undefined],
  ['gpt-5.2-chat-latest', undefined, undefined],
  ['gpt-4.1', undefined, undefined],
  ['gpt-35-turbo', undefined, undefined],
  ['my-deployment', undefined, undefined],
])('%s gets effort %s, and cache mode %s without a key', async (name, effort, mode) => {
  model.play(ANSWER)
  await model.open({ model: name })()
  const [{ reasoning, prompt_cache_options, prompt_cache_key }] = model.bodies
  expect([reasoning?.effort, prompt_cache_options?.mode, prompt_cache_key]).toEqual([effort, mode, undefined])
})

test('pays for a cache write only with a key', async () => {
  model.play(ANSWER)
  const [ask, system] = [model.open({ model: 'gpt-6-luna' }), 'Be exact. '.repeat(600)]
  expect((await ask({ system })).usage.cacheWrite).toBe(0)
  expect((await ask({ system, cacheKey: 'chat' })).usage.cacheWrite).toBeGreaterThan(1500)
})

test('leaves out an effort that the model refuses', async () => {
  model.play(
    { status: 400, body: { error: { message: "Unsupported value: 'low' is not supported with this model." } } },
    ANSWER,
  )
  expect((await model.open({ model: 'gpt-9' })()).stop).toBe('end')
  expect(model.bodies.map(({ reasoning }) => reasoning)).toEqual([{ effort: 'low' }, undefined])
})

const tooLong = { code: 'context_length_exceeded', message: 'Too much.' }
test.each([
  [{ type: 'error', ...tooLong }, 'overflow', 1],
  [{ type: 'error', error: tooLong }, 'overflow', 1],
  [{ type: 'response.failed', response: { error: tooLong } }, 'overflow', 1],
  [{ type: 'response.failed', response: { error: { code: 'invalid_prompt', message: 'No.' } } }, 'error', 1],
  [{ type: 'response.failed', response: { error: { code: 'rate_limit_exceeded', message: 'Wait.' } } }, 'error', 4],
  [
    {
      type: 'response.incomplete',
      response: { status: 'incomplete', incomplete_details: { reason: 'content_filter' } },
    },
    'refusal',
    1,
  ],
])('%j inside a stream is %s, after %i requests', async (event, stop, requests) => {
  expect([(await model.ask({ events: [event] })).stop, model.bodies.length]).toEqual([stop, requests])
})

test('points to compatible: for a server without the route', async () => {
  expect((await model.ask({ status: 404, body: '404 page not found' })).error).toContain('use compatible:scripted')
})
