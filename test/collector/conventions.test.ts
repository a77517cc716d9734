import { expect, test } from 'vitest'
import { readConversation } from '../../collector/conventions/messages.ts'
import { assemble, span } from '../support/traces.ts'

const brief = (parts) =>
  parts?.map((part) =>
    part.type === 'text'
      ? `${part.role}: ${part.text}`
      : part.type === 'call'
        ? `call ${part.id} ${part.tool} ${part.arguments}`
        : `${part.failed ? 'error' : 'result'} ${part.id} ${part.text}`,
  )

const EXCHANGE = ['user: hi', 'call c1 find {"q":1}', 'result c1 none']

test.each([
  [
    'OpenAI Chat Completions',
    {
      messages: [
        { role: 'user', content: 'hi' },
        {
          role: 'assistant',
          content: null,
          tool_calls: [{ id: 'c1', function: { name: 'find', arguments: '{"q":1}' } }],
        },
        { role: 'tool', tool_call_id: 'c1', content: 'none' },
      ],
    },
    EXCHANGE,
  ],
  [
    'OpenAI Responses',
    {
      instructions: 'be brief',
      input: [
        { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'hi' }] },
        { type: 'reasoning', summary: [] },
        { type: 'function_call', id: 'fc_1', call_id: 'c1', name: 'find', arguments: '{"q":1}' },
        { type: 'function_call_output', call_id: 'c1', output: 'none' },
      ],
    },
    ['system: be brief', ...EXCHANGE],
  ],
  [
    'Anthropic',
    {
      system: [{ type: 'text', text: 'be brief' }],
      messages: [
        {
          role: 'user',
          content: [
            { type: 'text', text: 'hi' },
            { type: 'image', source: {} },
          ],
        },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'hm' },
            { type: 'tool_use', id: 'c1', name: 'find', input: { q: 1 } },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_use_id: 'c1', is_error: true, content: [{ type: 'text', text: 'no' }] },
          ],
        },
      ],
    },
    ['system: be brief', 'user: hi\n[image]', 'call c1 find {"q":1}', 'error c1 no'],
  ],
  [
    'the AI SDK',
    [
      {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: 'c1', output: { type: 'error-text', value: 'no' } }],
      },
    ],
    ['error c1 no'],
  ],
  [
    'LangChain in Python',
    {
      messages: [
        { type: 'human', content: 'hi' },
        { type: 'ai', data: { content: '', tool_calls: [{ id: 'c1', name: 'find', args: { q: 1 } }] } },
        { type: 'tool', content: 'none', tool_call_id: 'c1' },
      ],
    },
    EXCHANGE,
  ],
  ['what is no conversation', { question: 'hi', type: 'faq' }, undefined],
])('reads messages of %s', (_, value, expected) => {
  expect(brief(readConversation(value, 'user'))).toEqual(expected)
})

test('GenAI under its older names', () => {
  const older = {
    'gen_ai.system': 'openai',
    'gen_ai.request.model': 'gpt-4o-mini',
    'gen_ai.usage.prompt_tokens': '50',
    'gen_ai.usage.completion_tokens': 5,
    'gen_ai.usage.cache_read_input_tokens': 20,
    'gen_ai.prompt.10.role': 'user',
    'gen_ai.prompt.10.content': 'second',
    'gen_ai.prompt.2.role': 'user',
    'gen_ai.prompt.2.content': 'first',
    'gen_ai.completion.0.tool_calls.0.name': 'find',
    'gen_ai.completion.0.tool_calls.0.arguments': '{}',
  }
  expect(assemble([span({ id: 1, attributes: older })])).toMatchObject({
    modelCalls: [{ model: 'gpt-4o-mini', provider: 'openai', inputTokens: 50, cachedInputTokens: 20, outputTokens: 5 }],
    messages: [{ text: 'first' }, { text: 'second' }],
    toolCalls: [{ tool: 'find' }],
  })
})

test('GenAI messages as structured values', () => {
  const pair = (key, stringValue) => ({ key, value: { stringValue } })
  const list = (...values) => ({
    arrayValue: { values: values.map((entries) => ({ kvlistValue: { values: entries } })) },
  })
  const one = span({ id: 1, attributes: { 'gen_ai.operation.name': 'chat' } })
  const parts = { key: 'parts', value: list([pair('type', 'text'), pair('content', 'hi')]) }
  one.attributes.push({ key: 'gen_ai.input.messages', value: list([pair('role', 'user'), parts]) })
  expect(assemble([one]).input).toBe('hi')
})

test("a model's name alone makes no model call", () => {
  expect(
    assemble([span({ id: 1, attributes: { 'gen_ai.system': 'crew', 'gen_ai.request.model': 'gpt-4o' } })]).modelCalls,
  ).toEqual([])
})

test('OpenInference falls back on the raw request when the SDK dropped attributes', () => {
  const attributes = {
    'openinference.span.kind': 'LLM',
    'input.value': {
      messages: ['old', 'reply', 'new'].map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })),
    },
    'llm.input_messages.0.message.role': 'user',
    'llm.input_messages.0.message.content': 'old',
  }
  expect(assemble([span({ id: 1, attributes, droppedAttributesCount: 4 })]).input).toBe('new')
})

test('hidden content is absent, not equal', () => {
  const attributes = {
    'openinference.span.kind': 'TOOL',
    'input.value': '__REDACTED__',
    'output.value': '__REDACTED__',
  }
  expect(assemble([span({ id: 1, attributes })]).toolCalls).toMatchObject([{ arguments: null, result: null }])
})

test.each([
  [{ 'ai.telemetry.metadata.conversation_id': 's', 'ai.telemetry.metadata.user_id': 7 }],
  [{ 'ai.settings.runtimeContext.threadId': 's', 'ai.settings.runtimeContext.userId': '7' }],
  [{ 'openinference.span.kind': 'CHAIN', metadata: { thread_id: 's', user_id: '7' } }],
  [{ 'session.id': 's', 'enduser.id': '7' }],
  [{ 'session.id': 'browser', 'gen_ai.conversation.id': 's', 'user.id': '7' }],
])('finds session and user in %j', (attributes) => {
  expect(assemble([span({ id: 1 }), span({ id: 2, parent: 1, attributes })])).toMatchObject({
    sessionId: 's',
    userId: '7',
  })
})

test('a tool fails by status or error.type, but not by an exception that it recovered from', () => {
  const failed = (attributes, rest = {}) =>
    assemble([span({ id: 1, attributes: { 'gen_ai.tool.name': 'a', ...attributes }, ...rest })]).toolCalls[0].failed
  expect([
    failed({}, { error: '' }),
    failed({ 'error.type': 'timeout' }),
    failed({}, { events: [{ name: 'exception' }] }),
  ]).toEqual([true, true, false])
})

test('OpenInference reads a call once where Anthropic also lists it among the contents', () => {
  const reply = 'llm.output_messages.0.message'
  const attributes = {
    'openinference.span.kind': 'LLM',
    [`${reply}.role`]: 'assistant',
    [`${reply}.contents.0.message_content.type`]: 'tool_use',
    [`${reply}.tool_calls.0.tool_call.id`]: 'toolu_1',
    [`${reply}.tool_calls.0.tool_call.function.name`]: 'get_weather',
    [`${reply}.tool_calls.0.tool_call.function.arguments`]: '{"city":"Oslo"}',
  }
  expect(assemble([span({ id: 1, attributes })]).toolCalls).toMatchObject([{ tool: 'get_weather' }])
})
