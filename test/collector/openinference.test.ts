import { describe, expect, test } from 'vitest'
import { openInference } from '../../collector/conventions/openinference.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { assemble, request, span } from '../support/traces.ts'

const HIDDEN = '__REDACTED__'

const said = (side, index, role, content, rest = {}) =>
  Object.fromEntries(
    Object.entries({ role, content, ...rest }).map(([key, value]) => [
      `llm.${side}_messages.${index}.message.${key}`,
      value,
    ]),
  )
const asked = (side, index, id) =>
  said(side, index, 'assistant', undefined, {
    'tool_calls.0.tool_call.id': id,
    'tool_calls.0.tool_call.function.name': 'find',
    'tool_calls.0.tool_call.function.arguments': '{}',
  })
const llm = (attributes, rest = {}) =>
  span({ id: 1, attributes: { 'openinference.span.kind': 'LLM', ...attributes }, ...rest })
const factsOf = (one) => openInference.read(readRequest(request([one])).spans[0], 'model')
const cut = (attributes) => factsOf(llm(attributes, { droppedAttributesCount: 9 }))
const texts = (parts) => parts?.map(({ role, text }) => `${role}: ${text}`)

const USAGE = { inputTokens: 100, cachedInputTokens: 40, cacheWriteTokens: null, outputTokens: 20 }
const message = (id) => ({
  type: 'ai',
  data: {
    id,
    content: 'Done.',
    response_metadata: { finish_reason: 'stop' },
    usage_metadata: { input_tokens: 100, output_tokens: 20, input_token_details: { cache_read: 40 } },
  },
})

describe('past the limit on attributes', () => {
  test.each([
    {
      choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'Done.' } }],
      usage: { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 40 } },
    },
    {
      object: 'response',
      status: 'completed',
      output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }],
      usage: { input_tokens: 100, output_tokens: 20, input_tokens_details: { cached_tokens: 40 } },
    },
    { generations: [[{ message: message('m1') }]] },
  ])('the raw reply %# gives the answer, the tokens and the finish reason', (reply) => {
    const { output, usage, finishReason } = cut({ 'output.value': reply, 'llm.token_count.prompt': 100 })
    expect([texts(output), usage, finishReason]).toEqual([['assistant: Done.'], USAGE, 'stop'])
  })

  test('a raw count that leaves out the cache does not replace the flattened one', () => {
    const usage = { input_tokens: 60, output_tokens: 20, cache_read_input_tokens: 40 }
    expect(cut({ 'output.value': { usage }, 'llm.token_count.prompt': 100 }).usage.inputTokens).toBe(100)
  })

  test('the raw request gives the tools', () => {
    const tools = [{ name: 'find' }, { name: 'pay' }]
    const facts = cut({ 'input.value': { tools }, 'llm.tools.0.tool.json_schema': tools[0] })
    expect(facts.toolDefinitions).toEqual(tools)
  })

  test('instructions that the raw request lacks are kept', () => {
    const facts = cut({ ...said('input', 0, 'system', 'Be kind.'), 'input.value': [{ role: 'user', content: 'new' }] })
    expect(texts(facts.input)).toEqual(['system: Be kind.', 'user: new'])
  })

  test('the end of a list is read, without the message that was cut in two', () => {
    const facts = cut({ ...said('input', 19, undefined, 'a result'), ...said('input', 20, 'user', 'new') })
    expect(texts(facts.input)).toEqual(['user: new'])
  })

  test.each([
    ['written first to last', { ...said('input', 1, 'user', 'old'), ...said('input', 2, 'assistant', 'reply') }],
    [
      'written last to first',
      { ...said('input', 1, 'assistant', 'reply'), ...said('input', 0, 'user', 'old'), 'llm.token_count.prompt': 9 },
    ],
  ])('the start of a list %s is not taken for the whole', (_, attributes) => {
    expect(cut(attributes).input).toBeUndefined()
  })

  test('a reply of which only the role is left is not an empty answer', () => {
    expect(cut(said('output', 0, 'assistant')).output).toBeUndefined()
  })

  describe('a LangGraph node', () => {
    const turnOf = (given, handedOn, calls = [2]) =>
      assemble([
        span({
          id: 1,
          attributes: {
            'openinference.span.kind': 'CHAIN',
            'input.value': { messages: given },
            'output.value': handedOn,
          },
        }),
        ...calls.map((id) => llm({}, { id, parent: 1, droppedAttributesCount: 9 })),
      ])
    const tokensOf = ({ modelCalls }) => modelCalls.map(({ inputTokens }) => inputTokens)

    test.each([[{ messages: [message('m2')] }], [[{ update: { messages: [message('m2')] } }]]])(
      'gives the reply that its model call lost: %#',
      (handedOn) => expect(tokensOf(turnOf([message('m1')], handedOn))).toEqual([100]),
    )

    test('does not lend an old reply, or one reply to two calls', () => {
      expect(tokensOf(turnOf([message('m1')], { messages: [message('m1')] }))).toEqual([null])
      expect(tokensOf(turnOf([], { messages: [message('m2')] }, [2, 3]))).toEqual([null, null])
    })
  })
})

describe('hidden text', () => {
  test('is no result', () => {
    const history = { ...asked('input', 0, 'c1'), ...said('input', 1, 'tool', HIDDEN, { tool_call_id: 'c1' }) }
    const { toolCalls } = assemble([
      span({ id: 1 }),
      llm(asked('output', 0, 'c1'), { id: 2, parent: 1 }),
      llm(history, { id: 3, parent: 1, start: 20 }),
    ])
    expect(toolCalls).toMatchObject([{ tool: 'find', result: null, failed: null }])
  })

  test.each([0, 9])('is no empty answer, and is not fetched from the raw reply, with %i dropped', (count) => {
    const attributes = {
      ...said('input', 0, 'user', 'Hello'),
      ...said('output', 0, 'assistant', HIDDEN),
      'output.value': { role: 'assistant', content: 'secret' },
    }
    expect(assemble([llm(attributes, { droppedAttributesCount: count })]).output).toBeNull()
  })
})

test('a response that ran out of tokens before it said anything is cut off and empty', () => {
  const reply = { object: 'response', output: [], incomplete_details: { reason: 'max_output_tokens' } }
  expect(factsOf(llm({ 'output.value': reply }))).toMatchObject({ output: [], finishReason: 'length' })
})

test.each([
  ["'gateway timeout'", 'gateway timeout'],
  [`"can't pay"`, "can't pay"],
  ["'Tool execution failed. Error details are redacted.'", 'It went wrong.'],
])("the Agents SDK's wrapping is taken off the error %s", (cause, expected) => {
  const error = `Error running tool (non-fatal): {'tool_name': 'refund', 'error': ${cause}}`
  const attributes = { 'openinference.span.kind': 'TOOL', 'output.value': 'It went wrong.' }
  expect(assemble([span({ id: 1, error, attributes })]).toolCalls).toMatchObject([{ failed: true, error: expected }])
})

test('a response names itself and the one that it carries on', () => {
  const attributes = {
    'output.value': { id: 'resp_2' },
    'llm.invocation_parameters': { previous_response_id: 'resp_1' },
  }
  expect(factsOf(llm(attributes))).toMatchObject({ requestId: 'resp_2', previousRequestId: 'resp_1' })
})
