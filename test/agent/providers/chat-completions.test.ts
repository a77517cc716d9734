import { expect, test } from 'vitest'
import { sql } from '../../support/script.ts'
import { chunk } from '../../support/wire/chat-completions.ts'
import { extended, QUESTION, SQL_TOOL, sharedModel } from './support.ts'

const model = sharedModel('compatible')
const ANSWER = { text: 'Three.' }
const [ONE, TWO] = ['{"sql":"1"}', '{"sql":"2"}']
const begun = (rest, given: unknown = '') => ({ ...rest, function: { name: 'run_sql', arguments: given } })
const more = (rest, given) => ({ ...rest, function: { arguments: given } })
const refusal = (message, status = 400) => ({ status, body: { error: { message } } })

test.each([
  ['always index 0', [begun({ index: 0, id: 'a' }, ONE), begun({ index: 0, id: 'b' }, TWO)]],
  ['no index', [begun({ id: 'a' }), more({}, ONE), begun({ id: 'b' }), more({}, TWO)]],
  ['no id', [begun({ index: 0 }, ONE), begun({ index: 1 }, TWO)]],
  ['neither', [begun({}, ONE), begun({}, TWO)]],
  [
    'interleaved fragments',
    [
      begun({ index: 0, id: 'a' }),
      begun({ index: 1, id: 'b' }),
      more({ index: 0 }, ONE),
      more({ index: 1, id: '' }, TWO),
    ],
  ],
  [
    'the id and name on every fragment',
    [begun({ index: 0, id: 'a' }, '{"sql":'), begun({ index: 0, id: 'a' }, '"1"}'), begun({ index: 1, id: 'b' }, TWO)],
  ],
  ['arguments as objects', [begun({ index: 0, id: 'a' }, { sql: '1' }), begun({ index: 1, id: 'b' }, { sql: '2' })]],
])('tells two calls apart with %s, though the finish reason is stop', async (_, fragments) => {
  const reply = await model.ask({ events: [...fragments.map((it) => chunk({ tool_calls: [it] })), chunk({}, 'stop')] })
  expect(reply).toMatchObject({
    stop: 'tools',
    usage: null,
    calls: [ONE, TWO].map((it) => ({ tool: 'run_sql', arguments: it })),
  })
  expect(new Set(reply.calls.map(({ id }) => id).filter(Boolean)).size).toBe(2)
})

test.each([
  [[{ reasoning: 'Hm' }, { reasoning: 'm.' }, { content: 'Three.' }]],
  [[{ reasoning_content: 'Hmm.', content: null }, { content: 'Three.' }]],
  [[{ content: '<think>\nHm' }, { content: 'm.</think>\n\n' }, { content: 'Three.' }]],
])('keeps reasoning out of the text: %j', async (deltas) => {
  const reply = await model.ask({ events: [...deltas.map((delta) => chunk(delta)), chunk({}, 'stop')] })
  expect(reply).toMatchObject({ text: 'Three.', thoughts: 'Hmm.' })
  expect(JSON.stringify(reply.drafts)).not.toContain('Hm')
})

test("sends back a call's reasoning and signature", async () => {
  const extra_content = { google: { thought_signature: 'abc' } }
  const events = [
    chunk({ reasoning_content: 'Hmm.', tool_calls: [begun({ id: 'a', extra_content }, ONE)] }, 'tool_calls'),
  ]
  const reply = await model.ask({ events }, ANSWER)
  await model.open()({ messages: extended([QUESTION], reply) })
  expect(model.bodies[1].messages[2]).toMatchObject({
    reasoning_content: 'Hmm.',
    tool_calls: [{ id: 'a', extra_content }],
  })
})

test('needs no key', async () => {
  model.play(ANSWER)
  expect((await model.open({ key: undefined })()).stop).toBe('end')
  expect(model.server.headers[0]).not.toHaveProperty('authorization')
  model.play({ status: 401 })
  expect((await model.open({ key: undefined })()).error).toMatch(/wants a key.*Set OPENAI_API_KEY/)
})

test.each([
  ['Unknown field: stream_options', 'stream_options'],
  ['tools.0.function.strict: Extra inputs are not permitted', 'strict'],
  ["'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", 'max_tokens'],
  [
    "'max_tokens' or 'max_completion_tokens' is too large: 8000. This model's maximum context length is 8192 tokens",
    'max_tokens',
  ],
])('adapts to "%s"', async (message, field) => {
  expect((await model.ask(refusal(message), ANSWER)).stop).toBe('end')
  expect(model.bodies.map((body) => JSON.stringify(body).includes(`"${field}"`))).toEqual([true, false])
})

test.each([
  refusal('registry.ollama.ai/library/gemma3:4b does not support tools'),
  refusal('tools param requires --jinja flag', 500),
  refusal('No endpoints found that support tool use.', 404),
  { status: 400, body: { object: 'error', message: '"auto" tool choice requires --enable-auto-tool-choice' } },
])('explains a lack of tool support: $body', async (failure) => {
  expect((await model.ask(failure)).error).toMatch(/^scripted cannot call tools.*Choose a model/)
  expect(model.bodies).toHaveLength(1)
})

test.each([
  { error: { code: 400, type: 'exceed_context_size_error', message: 'request exceeds the available context size' } },
  { object: 'error', message: "This model's maximum context length is 4096 tokens." },
])('knows an overflow: %j', async (body) => {
  expect(await model.ask({ status: 400, body })).toMatchObject({
    stop: 'overflow',
    error: expect.stringContaining('--ctx-size'),
  })
})

test('says how to get a model that Ollama lacks', async () => {
  expect((await model.ask({ status: 404, body: { error: "model 'scripted' not found" } })).error).toContain(
    'ollama pull scripted',
  )
})

test('warns when the server has silently cut the prompt', async () => {
  const warningFor = async (text, input) => {
    model.play({ ...sql('SELECT 1'), usage: { input, output: 5 } })
    return (await model.open()({ messages: [{ role: 'user', text }] })).warning
  }
  const prose = 'The checkout was slow because the agent called one tool again and again. '.repeat(500)
  expect(await warningFor(prose, 4096)).toMatch(
    /read only 4,096 tokens of a prompt of about 9,200.*OLLAMA_CONTEXT_LENGTH/,
  )
  expect(await warningFor(prose, 7100)).toBeUndefined()
  expect(await warningFor(`a${' '.repeat(30_000)}b`, 400)).toBeUndefined()
})

test('warns when the server has silently left out the tools', async () => {
  model.play({ ...ANSWER, usage: { input: 30, output: 2 } })
  const tools = Array.from({ length: 10 }, (_, index) => ({ ...SQL_TOOL, name: `tool_${index}` }))
  expect((await model.open()({ tools })).warning).toMatch(/left out the tools. Choose a model that can call tools/)
})
