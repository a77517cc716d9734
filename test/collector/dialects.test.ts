import { describe, expect, test } from 'vitest'
import { recordingOf } from '../../collector/assembly/recording.ts'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { dialectOf, isSetting, kindOf, readFacts, remedyFor } from '../../collector/conventions/index.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createPricer } from '../../collector/prices.ts'
import { assemble, request, span, text } from '../support/traces.ts'

function record(attributes, { events = [], scope = 'test', ...rest } = {}) {
  const [decoded] = readRequest(request([span({ id: 1, attributes, ...rest })])).spans
  return { ...decoded, scope, events }
}
const factsOf = (...given) => readFacts(record(...given), kindOf(record(...given)))
const turnOf = (spans) => assembleTurn({ spans, quiet: true }, createPricer({}))
const json = JSON.stringify
const brief = (parts) =>
  parts?.map((part) =>
    part.type === 'text'
      ? `${part.role}: ${part.text}`
      : part.type === 'call'
        ? `call ${part.id} ${part.tool} ${part.arguments}`
        : `${part.failed ? 'error' : 'result'} ${part.id} ${part.text}`,
  )
const tokens = (inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens) => ({
  inputTokens,
  cachedInputTokens,
  cacheWriteTokens,
  outputTokens,
})

const CHAT = { 'gen_ai.operation.name': 'chat' }
const CALL = { id: 'c1', function: { name: 'find', arguments: '{"q":1}' } }
const EXCHANGE = ['user: hi', 'call c1 find {"q":1}', 'result c1 none']
const event = (name, attributes) => ({ name: `gen_ai.${name}`, timeNs: '0', attributes })
const log = (name, body) => ({ ...event(name, {}), body })

describe('GenAI messages in events', () => {
  const conversation = (make) => [
    make('user.message', { content: 'hi' }),
    make('assistant.message', { tool_calls: [CALL] }),
    make('tool.message', { id: 'c1', content: 'none' }),
    make('choice', { index: 0, finish_reason: 'length', message: { content: 'bye' } }),
  ]
  const logged = conversation(log)
  const details = (attributes) => event('client.inference.operation.details', attributes)
  const messages = [
    text('user', 'hi'),
    { role: 'assistant', tool_calls: [CALL] },
    { role: 'tool', tool_call_id: 'c1', content: 'none' },
  ]
  const reply = [{ ...text('assistant', 'bye'), finish_reason: 'length' }]
  const both = { 'gen_ai.input.messages': messages, 'gen_ai.output.messages': reply }

  test.each([
    ['map bodies', logged],
    ['bodies of JSON text', conversation((name, body) => log(name, json(body)))],
    ['gen_ai.event.content', conversation((name, body) => event(name, { 'gen_ai.event.content': json(body) }))],
    ['attributes', conversation(event)],
    ['a prompt logged for each attempt', [...logged.slice(0, 3), ...logged.slice(0, 3), ...logged]],
    ['a prompt logged again as it grows', [logged[0], ...logged]],
    ['both span events and logs', [...conversation(event), ...logged]],
    ['one details event', [details(both)]],
    ['a details event sent twice', [details(both), details(both)]],
    ['the body of a details record', [log('client.inference.operation.details', both)]],
    [
      'a details event for each message',
      [
        ...messages.map((one) => details({ 'gen_ai.input.messages': json([one]) })),
        details({ 'gen_ai.output.messages': json(reply) }),
      ],
    ],
    ['details beside the older events', [...logged, details(both)]],
  ])('%s', (_, events) => {
    const { input, output, finishReason } = factsOf(CHAT, { events })
    expect([brief(input), brief(output), finishReason]).toEqual([EXCHANGE, ['assistant: bye'], 'length'])
  })

  test.each([
    [
      'the oldest events',
      [
        event('content.prompt', { 'gen_ai.prompt': json(messages) }),
        event('content.completion', { 'gen_ai.completion': 'bye' }),
      ],
      EXCHANGE,
      ['assistant: bye'],
    ],
    ['a body of plain text', [log('user.message', 'hi')], ['user: hi'], undefined],
    [
      'texts that are JSON',
      [event('user.message', { content: '[1,2]' }), event('choice', { message: '{"type":"a"}' })],
      ['user: [1,2]'],
      ['assistant: {"type":"a"}'],
    ],
    [
      'a user who repeats a question',
      ['user', 'assistant', 'user', 'assistant', 'user'].map((role) => log(`${role}.message`, { content: 'hi' })),
      ['user: hi', 'assistant: hi', 'user: hi', 'assistant: hi', 'user: hi'],
      undefined,
    ],
    [
      "Gemini's contents",
      [
        log('user.message', {
          content: { role: 'model', parts: [{ function_call: { id: 'c1', name: 'find', args: { q: 1 } } }] },
        }),
        log('choice', { content: { role: 'model', parts: [{ text: 'bye' }] } }),
      ],
      [EXCHANGE[1]],
      ['assistant: bye'],
    ],
    [
      'content that was not captured',
      [log('user.message', { content: '<elided>' }), log('tool.message', { id: 'c1' })],
      undefined,
      undefined,
    ],
    [
      "Bedrock's blocks",
      [
        event('user.message', {
          content: json([{ text: 'hi' }, { image: { format: 'png' } }, { cachePoint: { type: 'default' } }]),
        }),
        event('user.message', {
          content: json([{ toolResult: { toolUseId: 'c1', status: 'error', content: [{ json: { a: 1 } }] } }]),
        }),
        event('choice', {
          message: json([
            { reasoningContent: { reasoningText: { text: 'hm' } } },
            { toolUse: { toolUseId: 'c1', name: 'find', input: { q: 1 } } },
          ]),
        }),
      ],
      ['user: hi\n[image]', 'error c1 {"a":1}'],
      [EXCHANGE[1]],
    ],
  ])('%s', (_, events, input, output) => {
    const facts = factsOf(CHAT, { events })
    expect([brief(facts.input), brief(facts.output)]).toEqual([input, output])
  })

  test('attributes go first, field by field', () => {
    const events = [details({ ...both, 'gen_ai.usage.input_tokens': 9, 'gen_ai.response.model': 'm' })]
    const facts = factsOf(
      { ...CHAT, 'gen_ai.input.messages': [text('user', 'own')], 'gen_ai.usage.prompt_tokens': 5 },
      { events },
    )
    expect([brief(facts.input), brief(facts.output), facts.usage.inputTokens, facts.responseModel]).toEqual([
      ['user: own'],
      ['assistant: bye'],
      5,
      'm',
    ])
  })
})

describe('OpenLLMetry', () => {
  const CREW = { scope: 'opentelemetry.instrumentation.crewai' }
  const crewModel = { 'gen_ai.system': 'crewai', 'gen_ai.request.model': 'm', 'gen_ai.usage.input_tokens': 5 }

  test.each([
    [{ 'traceloop.span.kind': 'workflow' }, {}, 'agent'],
    [{ 'traceloop.span.kind': 'task', 'gen_ai.operation.name': 'invoke_agent' }, CREW, 'step'],
    [{ 'traceloop.span.kind': 'agent', ...crewModel }, CREW, 'agent'],
    [{ 'gen_ai.system': 'crewai' }, { ...CREW, name: 'crewai.workflow' }, 'agent'],
    [{ 'gen_ai.system': 'crewai' }, { ...CREW, name: 'm.llm' }, 'model'],
    [{ 'llm.request.type': 'completion' }, {}, 'model'],
    [{ 'llm.request.type': 'embedding', ...crewModel }, {}, 'embedding'],
  ])('%j %j is a %s', (attributes, options, kind) => expect(kindOf(record(attributes, options))).toBe(kind))

  test('a framework is no provider', () =>
    expect(factsOf(crewModel, { ...CREW, name: 'm.llm' }).provider).toBeUndefined())

  test.each([
    ['@traceloop/instrumentation-anthropic', 60, 110],
    ['@traceloop/instrumentation-anthropic', 5, 55],
    ['opentelemetry.instrumentation.anthropic', 110, 110],
  ])('under %s, %i input tokens are %i', (scope, sent, whole) => {
    const usage = {
      'gen_ai.usage.input_tokens': sent,
      'gen_ai.usage.cache_read.input_tokens': 40,
      'gen_ai.usage.cache_creation.input_tokens': 10,
    }
    expect(factsOf({ ...CHAT, ...usage }, { scope }).usage).toEqual(tokens(whole, 40, 10, null))
  })

  test('the flattened keys', () => {
    const turn = turnOf([
      record({
        'llm.request.type': 'chat',
        'llm.request.functions.0.name': 'find',
        'llm.request.functions.0.parameters': { type: 'object' },
        'gen_ai.prompt.0.role': 'user',
        'gen_ai.prompt.0.content': [{ type: 'text', text: 'hi' }],
        'gen_ai.completion.0.function_call.name': 'find',
        'gen_ai.completion.0.function_call.arguments': '{"q":1}',
        'traceloop.association.properties.thread_id': 's',
        'traceloop.association.properties.user_id': 'u',
      }),
    ])
    expect(turn).toMatchObject({
      input: 'hi',
      sessionId: 's',
      userId: 'u',
      dialect: 'openllmetry',
      toolCalls: [{ tool: 'find', arguments: '{"q":1}' }],
    })
    expect([...turn.offeredTools]).toEqual([['find', [{ type: 'object' }]]])
  })

  test.each([
    [{ args: [], kwargs: { q: 1 } }, '"none"', '{"q":1}'],
    [{ args: [{ q: 1 }], kwargs: {} }, 'none', '{"q":1}'],
    [{ args: ['a'], kwargs: { q: 1 } }, 'none', '["a",{"q":1}]'],
    [{ args: [], kwargs: {} }, 'none', undefined],
    [
      { input_str: "{'q': 1}", inputs: { q: 1 }, kwargs: { tool_call_id: 'c1' } },
      { output: { id: ['langchain', 'ToolMessage'], kwargs: { content: 'none', tool_call_id: 'c1' } }, kwargs: {} },
      '{"q":1}',
    ],
  ])('a tool called with %j', (input, output, given) => {
    const facts = factsOf(
      { 'traceloop.span.kind': 'tool', 'traceloop.entity.input': input, 'traceloop.entity.output': output },
      { name: 'find.tool' },
    )
    expect([facts.tool, facts.arguments, facts.result]).toEqual(['find', given, 'none'])
  })

  test('a streamed call, in two spans and with blank arguments, takes them from the next prompt', () => {
    const asking = (args) => ({
      role: 'assistant',
      parts: [{ type: 'tool_call', id: 'c1', name: 'find', arguments: args }],
    })
    const result = { role: 'user', parts: [{ type: 'tool_call_response', id: 'c1', response: 'Error: down' }] }
    const layers = (id, input, output) => [
      record(
        {
          ...CHAT,
          'gen_ai.usage.input_tokens': 60,
          'gen_ai.input.messages': input,
          'gen_ai.output.messages': [output],
        },
        { id, start: id * 100, scope: '@traceloop/instrumentation-anthropic' },
      ),
      record({ ...CHAT, 'gen_ai.usage.input_tokens': 100 }, { id: id + 1, parent: id, start: id * 100 + 1 }),
    ]
    const turn = turnOf([
      ...layers(1, [text('user', 'hi')], asking({})),
      ...layers(3, [text('user', 'hi'), asking({ q: 1 }), result], text('assistant', 'bye')),
    ])
    expect(turn).toMatchObject({
      inputTokens: 200,
      modelCalls: [{}, {}],
      toolCalls: [{ arguments: '{"q":1}', failed: true }],
    })
  })
})

describe('Langfuse', () => {
  const observation = (type, fields) =>
    Object.fromEntries(
      Object.entries({ type, ...fields }).map(([key, value]) => [`langfuse.observation.${key}`, value]),
    )

  test.each([
    [
      { input: 60, input_cached_tokens: 40, output: 15, output_reasoning_tokens: 5, total: 120 },
      tokens(100, 40, null, 20),
    ],
    [
      { input: 100, input_cached_tokens: 40, output: 20, output_reasoning_tokens: 5, total: 120 },
      tokens(100, 40, null, 20),
    ],
    [{ input: 50, input_cache_read: 40, input_cache_creation: 10, output: 20 }, tokens(100, 40, 10, 20)],
    [
      { input_tokens: 50, cache_read_input_tokens: 40, cache_creation_input_tokens: 10, output_tokens: 20 },
      tokens(100, 40, 10, 20),
    ],
    [
      { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 40 } },
      tokens(100, 40, null, 20),
    ],
    [{ input_tokens: 100, output_tokens: 20, input_tokens_details: { cached_tokens: 40 } }, tokens(100, 40, null, 20)],
    [{ total: 120 }, undefined],
    ['not JSON', undefined],
  ])('usage %j', (usage_details, usage) =>
    expect(factsOf(observation('generation', { usage_details })).usage).toEqual(usage),
  )

  test.each([
    [{ input: 1, output: 2 }, 3],
    [{ input: 1, total: 4 }, 4],
    [{}, undefined],
  ])('cost %j', (cost_details, cost) => expect(factsOf(observation('generation', { cost_details })).costUsd).toBe(cost))

  test.each([
    [
      'Responses',
      { instructions: 'be brief', input: 'hi' },
      [{ type: 'function_call', call_id: 'c1', name: 'find', arguments: '{"q":1}' }],
      ['system: be brief', 'user: hi'],
    ],
    ['a stream', [{ role: 'user', content: 'hi' }], { tool_calls: [CALL] }, ['user: hi']],
    [
      'LangChain',
      [
        { role: 'user', content: 'hi' },
        { role: 'tool', content: { type: 'function', function: { name: 'find' } } },
      ],
      { role: 'assistant', tool_calls: [{ id: 'c1', name: 'find', args: { q: 1 } }] },
      ['user: hi'],
    ],
  ])('a generation of %s', (_, input, output, said) => {
    const facts = factsOf(observation('generation', { input, output }))
    expect([brief(facts.input), brief(facts.output)]).toEqual([said, [EXCHANGE[1]]])
  })

  test.each([
    ['ERROR', 'down'],
    ['WARNING', undefined],
  ])('level %s', (level, error) =>
    expect(factsOf(observation('tool', { level, status_message: 'down' })).error).toBe(error),
  )

  test('what is said of the whole trace', () => {
    const trace = {
      'langfuse.trace.input': 'hi',
      'langfuse.trace.output': 'bye',
      'langfuse.session.id': 's',
      'langfuse.user.id': 'u',
    }
    expect(turnOf([record({ ...observation('span', { input: { args: [7], kwargs: {} } }), ...trace })])).toMatchObject({
      input: 'hi',
      output: 'bye',
      sessionId: 's',
      userId: 'u',
    })
  })
})

test('Mastra without processors: the reply comes from the step, and placeholders are no messages', () => {
  const output = { text: 'Looking.', toolCalls: [{ toolCallId: 'c2', toolName: 'find', args: { q: 2 } }] }
  const chat = {
    ...CHAT,
    'mastra.span.type': 'model_inference',
    'gen_ai.provider.name': 'openai.chat',
    'mastra.metadata.resourceId': 'u',
    'gen_ai.input.messages': [
      text('user', 'hi'),
      text('assistant', '[tool: find]'),
      text('tool', '[tool-result: find]'),
    ],
  }
  expect(brief(factsOf(chat).input)).toEqual(['user: hi'])
  expect(
    assemble([
      span({ id: 1, attributes: { 'mastra.span.type': 'model_step', 'mastra.model_step.output': output } }),
      span({ id: 2, parent: 1, attributes: chat }),
    ]),
  ).toMatchObject({
    userId: 'u',
    messages: [{ text: 'hi' }, { text: 'Looking.' }],
    modelCalls: [{ provider: 'openai' }],
    toolCalls: [{ tool: 'find', arguments: '{"q":2}' }],
  })
})

describe('Strands', () => {
  const own = (operation, more) => ({
    'gen_ai.event.start_time': 'now',
    'gen_ai.operation.name': operation,
    'gen_ai.system': 'strands-agents',
    ...more,
  })
  const details = (key, part) =>
    event('client.inference.operation.details', { [`gen_ai.${key}.messages`]: json([{ role: 'tool', parts: [part] }]) })

  test.each([
    [
      'events',
      {},
      [event('tool.message', { content: '{"q":1}' }), event('choice', { message: '[{"text":"a"},{"json":{"b":1}}]' })],
      '{"q":1}',
      'a\n{"b":1}',
    ],
    [
      'details',
      {},
      [
        details('input', { type: 'tool_call', name: 'find', arguments: { q: 1 } }),
        details('output', { type: 'tool_call_response', response: [{ text: 'a' }] }),
      ],
      '{"q":1}',
      'a',
    ],
    [
      'attributes',
      { 'gen_ai.tool.call.arguments': { q: 1 }, 'gen_ai.tool.call.result': [{ json: { $value: [] } }] },
      [],
      '{"q":1}',
      '[]',
    ],
    [
      'redacted form',
      { 'gen_ai.tool.call.arguments': '[REDACTED]' },
      [event('choice', { message: '[REDACTED]' })],
      undefined,
      undefined,
    ],
  ])('a tool call in %s', (_, attributes, events, given, result) => {
    const facts = factsOf(own('execute_tool', attributes), { events })
    expect([facts.arguments, facts.result]).toEqual([given, result])
  })

  test("in Python, the agent's span has the tools, and the answer again with a line break", () => {
    const agent = own('invoke_agent', { 'gen_ai.tool.definitions': [{ name: 'find' }] })
    const spans = [
      record(agent, { events: [event('choice', { message: 'bye\n' })] }),
      record(own('chat'), { id: 2, parent: 1, events: [event('choice', { message: '[{"text":"bye"}]' })] }),
    ]
    expect(turnOf(spans).messages.map((message) => message.text)).toEqual(['bye'])
    expect(recordingOf(spans).exchanges[0].tools).toMatchObject([{ name: 'find' }])
  })

  test.each([
    ['invoke_swarm', 'agent'],
    ['execute_event_loop_cycle', 'step'],
    ['chat', 'model'],
  ])('%s is a %s, with no provider', (operation, kind) =>
    expect([kindOf(record(own(operation))), factsOf(own(operation)).provider]).toEqual([kind, undefined]),
  )
})

test.each([
  [{ 'llm.request.type': 'chat' }, /TRACELOOP_TRACE_CONTENT/],
  [{ 'langfuse.observation.type': 'generation' }, /capture_(in|out)put/],
  [{ 'mastra.span.type': 'model_inference', ...CHAT }, /hide(In|Out)put/],
  [{ 'gen_ai.event.start_time': 'now', ...CHAT }, /gen_ai_unredacted_attributes/],
])('%j is told its own setting for content', (attributes, setting) => {
  for (const gap of ['questions', 'answers', 'arguments', 'results'])
    expect(remedyFor(gap, dialectOf(record(attributes)))).toMatch(setting)
})

test('content and ids are no settings', () => {
  const settings = [
    'langfuse.release',
    'langfuse.trace.metadata.plan',
    'mastra.metadata.plan',
    'traceloop.association.properties.plan',
  ]
  const others = [
    'langfuse.observation.input',
    'mastra.metadata.runId',
    'mastra.agent_run.input',
    'traceloop.entity.output',
    'traceloop.association.properties.user_id',
    'system_prompt',
    'langfuse.observation.metadata.checkpoint_ns',
    'traceloop.association.properties.ls_model_type',
  ]
  expect([...settings, ...others].filter(isSetting)).toEqual(settings)
})
