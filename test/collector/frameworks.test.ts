import { describe, expect, test } from 'vitest'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { isSetting, remedyFor } from '../../collector/conventions/index.ts'
import { decodePython } from '../../collector/conventions/python.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createPricer } from '../../collector/prices.ts'
import { request, span, text } from '../support/traces.ts'

const json = JSON.stringify

/** Each span is [id, parent, name, attributes, rest]. They start 10 ms apart, in the order of their ids. */
function turnOf(scope, ...rows) {
  const spans = rows.map(([id, parent, name, attributes = {}, { exception, scope: own = scope, ...rest } = {}]) => {
    const [decoded] = readRequest(request([span({ id, parent, name, start: id * 10, attributes, ...rest })])).spans
    const events = exception ? [{ name: 'exception', timeNs: '0', attributes: { 'exception.type': exception } }] : []
    return { ...decoded, scope: own, events }
  })
  return assembleTurn({ spans, quiet: true }, createPricer({}))
}
const callsOf = ({ toolCalls }) =>
  toolCalls.map((call) => `${call.tool} ${call.arguments} -> ${call.failed ? `failed: ${call.error}` : call.result}`)
const said = ({ messages }) => messages.map((message) => `${message.role}: ${message.text}`)
const spent = (turn) => [turn.modelCalls.length, turn.inputTokens, turn.cachedInputTokens, turn.outputTokens]

const TOKENS = { 'gen_ai.usage.input_tokens': 100, 'gen_ai.usage.output_tokens': 20 }
const OPENAI_USAGE = { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 40 } }
const QUESTION = { role: 'user', content: 'Where is order 7?' }
const ASKS = { role: 'assistant', tool_calls: [{ id: 'c1', function: { name: 'get_order', arguments: '{"id":7}' } }] }
const RESULT = { role: 'tool', tool_call_id: 'c1', content: 'shipped' }
const ANSWER = { role: 'assistant', content: 'It has shipped.' }
const ORDER = ['get_order {"id":7} -> shipped']
const ENDS = { input: QUESTION.content, output: ANSWER.content }

describe('Pydantic AI', () => {
  const asks = (id, name, given) => ({ role: 'assistant', parts: [{ type: 'tool_call', id, name, arguments: given }] })
  const gets = (id, name, result) => ({ role: 'user', parts: [{ type: 'tool_call_response', id, name, result }] })
  const chat = (input, output, more) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.input.messages': input,
    'gen_ai.output.messages': [output],
    'gen_ai.response.finish_reasons': ['tool_call'],
    ...TOKENS,
    ...more,
  })
  const question = text('user', QUESTION.content)
  const run = (more) => [1, 0, 'agent run', { agent_name: 'shop', ...more }]
  const tool = (more, rest) => [3, 1, 'running tool', { 'gen_ai.tool.name': 'get_order', ...more }, rest]

  test('format 2 gives its calls, and the sum on the run is not added', () => {
    const parameters = { function_tools: [{ name: 'get_order', parameters_json_schema: { type: 'object' } }] }
    const more = { model_request_parameters: parameters, 'gen_ai.usage.details.cache_read_tokens': 40 }
    const turn = turnOf(
      'pydantic-ai',
      run({ final_result: ANSWER.content, ...TOKENS }),
      [2, 1, 'chat', chat([question], asks('c1', 'get_order', { id: 7 }), more)],
      tool({ tool_arguments: { id: 7 }, tool_response: 'shipped' }),
    )
    expect(turn).toMatchObject({ ...ENDS, agent: 'shop', dialect: 'pydantic-ai' })
    expect([callsOf(turn), spent(turn)]).toEqual([ORDER, [1, 100, 40, 20]])
    expect([...turn.offeredTools]).toEqual([['get_order', [{ type: 'object' }]]])
  })

  test.each([
    ['an object', {}, '{"late": false}', '{"late":false}'],
    ['a list', { outer_typed_dict_key: 'response' }, '{"response": [1, 2]}', '[1,2]'],
  ])('an output tool that hands in %s is the answer, also after a retry', (_, definition, given, answer) => {
    const more = { model_request_parameters: { output_tools: [{ name: 'report', ...definition }] } }
    const rejected = [question, asks('c1', 'report', {}), gets('c1', 'report', 'Fix the errors and try again.')]
    const turn = turnOf(
      'pydantic-ai',
      run({ final_result: answer }),
      [2, 1, 'chat', chat([question], rejected[1], more)],
      [3, 1, 'chat', chat(rejected, asks('c2', 'report', given), more)],
      [4, 1, 'execute_tool report', { 'gen_ai.tool.name': 'report', 'logfire.msg': 'running output function: report' }],
    )
    expect(turn).toMatchObject({ output: answer, toolCalls: [], unrunCalls: [] })
    expect(said(turn)).toEqual([`user: ${QUESTION.content}`, 'assistant: {}', `assistant: ${answer}`])
    expect(turn.modelCalls[1].finishReason).toBe('stop')
  })

  test.each([
    "Unknown tool name: 'find'.",
    '[{"type":"missing","loc":["id"],"msg":"Field required"}]',
    'No such order.\n\nFix the errors and try again.',
  ])('a call without a span failed if the model is told %j', (feedback) => {
    const history = [question, asks('c1', 'find', {}), gets('c1', 'find', feedback)]
    const turn = turnOf(
      'pydantic-ai',
      [1, 0, 'chat', chat([question], history[1])],
      [2, 1, 'step'],
      [3, 0, 'chat', chat(history, text('assistant', 'Sorry.'))],
    )
    expect(turn.toolCalls).toMatchObject([{ tool: 'find', failed: true }])
  })

  test.each([
    ['ToolRetryError', { tool_response: 'No such order.' }, { failed: true, error: 'No such order.' }],
    ['ApprovalRequired', {}, { failed: false }],
    ['CallDeferred', {}, { failed: false }],
  ])('a tool that raises %s', (type, more, expected) => {
    const turn = turnOf('pydantic-ai', run(), tool(more, { error: `${type}: `, exception: `pydantic_ai.${type}` }))
    expect(turn.toolCalls).toMatchObject([expected])
  })

  test('without content, results are unknown and not empty', () => {
    const history = [{ role: 'user', parts: [{ type: 'text' }] }, asks('c1', 'find'), gets('c1', 'find')]
    const turn = turnOf(
      'pydantic-ai',
      run(),
      [2, 1, 'chat', chat(history.slice(0, 1), history[1])],
      [3, 1, 'chat', chat(history, history[0])],
    )
    expect(turn.toolCalls).toMatchObject([{ tool: 'find', result: null }])
  })
})

describe('Logfire', () => {
  const [SPAN, LOG] = [{ 'logfire.span_type': 'span' }, { 'logfire.span_type': 'log' }]
  const CHAT = 'Chat Completion with {request_data[model]!r}'
  const asked = (...messages) => ({ request_data: { model: 'gpt-4o-mini', messages } })
  const replied = (message) => ({ response_data: { message, usage: OPENAI_USAGE } })

  test('reads the first format, and leaves out logs, placeholders and scrubbed ids', () => {
    const turn = turnOf(
      'logfire',
      [1, 0, 'turn {n}', { ...SPAN, 'logfire.msg': 'turn 1', 'session.id': "[Scrubbed due to 'session']" }],
      [2, 1, CHAT, { ...SPAN, ...asked(QUESTION), ...replied(ASKS) }],
      [3, 2, CHAT, { 'logfire.span_type': 'pending_span', 'gen_ai.operation.name': 'chat', ...asked(QUESTION) }],
      [4, 1, 'looked up', { ...LOG, 'logfire.level_num': 17, 'gen_ai.tool.name': 'get_order' }],
      [5, 1, CHAT, { ...SPAN, ...asked(QUESTION, ASKS, RESULT), ...replied(ANSWER) }],
    )
    expect(turn).toMatchObject({ ...ENDS, name: 'turn 1', sessionId: turn.turnId, error: null, isRetold: true })
    expect([callsOf(turn), spent(turn), turn.spans.length]).toEqual([ORDER, [2, 200, 80, 40], 3])
  })

  test('a trace of one log line is no agent run', () => {
    expect(turnOf('logfire', [1, 0, 'started', LOG])).toMatchObject({ name: 'started', isAgent: false })
  })

  test('a streamed call is one call, from the request to the last chunk', () => {
    const turn = turnOf(
      'logfire',
      [1, 0, 'turn', SPAN],
      [2, 1, CHAT, { ...SPAN, 'gen_ai.operation.name': 'chat', ...asked(QUESTION) }],
      [9, 1, 'streaming response', { ...LOG, ...asked(QUESTION), ...replied(ANSWER) }, { end: 90 }],
    )
    expect(turn).toMatchObject({ ...ENDS, modelCalls: [{ durationMs: 70, inputTokens: 100 }] })
  })

  test("opens the arguments of Anthropic's calls, and adds its cache to the input", () => {
    const message = { role: 'assistant', tool_calls: [{ function: { name: 'find', arguments: '{"input":{"id":7}}' } }] }
    const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 20 }
    const turn = turnOf('logfire', [
      1,
      0,
      'Message with',
      { ...SPAN, ...asked(QUESTION), response_data: { message, usage } },
    ])
    expect([turn.toolCalls[0].arguments, spent(turn)]).toEqual(['{"id":7}', [1, 100, 40, 20]])
  })

  test('reads the OpenAI Agents SDK', () => {
    const call = { type: 'function_call', call_id: 'c1', name: 'get_order', arguments: '{"id":7}' }
    const response = { instructions: 'Help.', output: [call], tools: [{ name: 'get_order' }] }
    const error = { message: 'Error running tool (non-fatal)', data: { error: 'No such order.' } }
    const turn = turnOf(
      'logfire.openai_agents',
      [1, 0, 'OpenAI Agents trace: {name}', { ...SPAN, group_id: 's1' }],
      [2, 1, 'Agent run: {name!r}', { ...SPAN, name: 'shop' }],
      [3, 2, 'Responses API with {model}', { ...SPAN, ...TOKENS, raw_input: [QUESTION], response }],
      [4, 2, 'Function: {name}', { ...SPAN, name: 'get_order', input: { id: 7 }, output: null, error }],
    )
    expect(turn).toMatchObject({ sessionId: 's1', agent: 'shop', inputTokens: 100 })
    expect(said(turn)).toEqual(['system: Help.', `user: ${QUESTION.content}`])
    expect(callsOf(turn)).toEqual(['get_order {"id":7} -> failed: No such order.'])
  })
})

describe('Google ADK', () => {
  const own = (fields) =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [`gcp.vertex.agent.${key}`, value]))
  const COUNTS = {
    prompt_token_count: 100,
    cached_content_token_count: 40,
    thoughts_token_count: 5,
    total_token_count: 120,
  }
  const callLlm = (contents, part, counts = { candidates_token_count: 15 }) => ({
    'gen_ai.system': 'gcp.vertex.agent',
    ...own({
      session_id: 's1',
      llm_request: { config: { system_instruction: 'Help.' }, contents },
      llm_response: { content: { role: 'model', parts: [part] }, usage_metadata: { ...COUNTS, ...counts } },
    }),
  })
  const GENERATE = {
    'gen_ai.operation.name': 'generate_content',
    'gen_ai.usage.input_tokens': 100,
    'gen_ai.usage.output_tokens': 15,
  }
  const tool = (name, more) => ({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...more })
  const content = (given, returned) => own({ llm_request: {}, tool_call_args: given, tool_response: returned })
  const question = { role: 'user', parts: [{ text: QUESTION.content }] }

  test('two spans are one call, which ends when its tools begin, and the merged span is no tool', () => {
    const call = { function_call: { name: 'get_order', args: { id: 7 } } }
    const briefing = { role: 'user', parts: [{ text: 'For context:' }, { text: '[desk] asked for the order' }] }
    const turn = turnOf(
      'gcp.vertex.agent',
      [1, 0, 'invocation'],
      [2, 1, 'call_llm', callLlm([question], call), { end: 65 }],
      [3, 2, 'generate_content', GENERATE, { end: 65 }],
      [4, 3, 'execute_tool', tool('get_order', content({ id: 7 }, { result: 'shipped' }))],
      [5, 3, 'execute_tool', tool('(merged tools)', content('N/A', '<not serializable>'))],
      [7, 1, 'call_llm', callLlm([question, briefing], { text: ANSWER.content })],
    )
    expect(turn).toMatchObject({ sessionId: 's1', modelCalls: [{ durationMs: 10, provider: null }, {}] })
    expect([callsOf(turn), spent(turn)]).toEqual([ORDER, [2, 200, 80, 40]])
    expect(said(turn)).toEqual(['system: Help.', `user: ${QUESTION.content}`, `assistant: ${ANSWER.content}`])
  })

  test('reasoning that the count of the reply includes is not added again', () => {
    const attributes = callLlm([question], { text: 'Yes.' }, { candidates_token_count: 20 })
    expect(turnOf('gcp.vertex.agent', [1, 0, 'call_llm', attributes]).outputTokens).toBe(20)
  })

  test.each([
    ['hidden content', content({}, {}), {}, 'find null -> null'],
    ['no arguments', content({}, { result: [] }), {}, 'find {} -> []'],
    [
      'the second schema',
      { 'error.type': 'TOOL_ERROR', 'gen_ai.tool.call.result': { error: 'Down.' } },
      { error: 'TOOL_ERROR' },
      'find null -> failed: Down.',
    ],
    [
      'OpenInference',
      {
        'openinference.span.kind': 'TOOL',
        'input.value': { id: 7 },
        'output.value': { id: 'adk-1', response: { result: 'shipped' } },
      },
      { scope: 'openinference.instrumentation.google_adk' },
      'find {"id":7} -> shipped',
    ],
  ])('a tool call with %s', (_, attributes, rest, expected) => {
    expect(callsOf(turnOf('gcp.vertex.agent', [1, 0, 'execute_tool', tool('find', attributes), rest]))).toEqual([
      expected,
    ])
  })
})

describe('smolagents', () => {
  const SCOPE = 'openinference.instrumentation.smolagents'
  const kind = (name, more) => ({ 'openinference.span.kind': name, ...more })
  const counts = (times) => ({ 'llm.token_count.prompt': 100 * times, 'llm.token_count.completion': 20 * times })
  const RUN = [
    1,
    0,
    'CodeAgent.run',
    kind('AGENT', { 'input.value': { task: ENDS.input }, 'output.value': ENDS.output, ...counts(9) }),
  ]
  const model = (reply, ...memory) =>
    kind('LLM', {
      ...counts(1),
      ...Object.fromEntries(
        [['user', `New task:\n${ENDS.input}`], ...memory].flatMap(([role, content], index) => [
          [`llm.input_messages.${index}.message.role`, role],
          [`llm.input_messages.${index}.message.content`, content],
        ]),
      ),
      'output.value': { role: 'assistant', ...reply, raw: "Reply(finish_reason='stop', cached_tokens=40)" },
    })
  const code = (source) => ({ content: `<code>\n${source}\n</code>` })
  const tool = (name, args, result) =>
    kind('TOOL', {
      'tool.name': name,
      'tool.parameters': { id: { type: 'integer' } },
      'input.value': { args, sanitize_inputs_outputs: false, kwargs: {} },
      'output.value': result,
    })

  test("a code agent's tools are its calls, and final_answer is its answer", () => {
    const memory = [
      [
        'tool-call',
        "Calling tools:\n[{'id': 'call_1', 'function': {'name': 'python_interpreter', 'arguments': 'get_order(7)'}}]",
      ],
      ['tool-response', 'Observation:\nshipped'],
    ]
    const turn = turnOf(
      SCOPE,
      RUN,
      [2, 1, 'Step 1', kind('CHAIN')],
      [3, 2, 'generate', model(code('get_order(7)'))],
      [4, 2, 'SimpleTool', tool('get_order', [7], 'shipped')],
      [5, 1, 'Step 2', kind('CHAIN')],
      [6, 5, 'generate', model(code('final_answer(reply)'), ...memory)],
      [7, 5, 'FinalAnswerTool', tool('final_answer', [ENDS.output])],
    )
    expect(turn).toMatchObject({ ...ENDS, agent: 'CodeAgent', toolCalls: [{ requestedBy: turn.modelCalls[0].spanId }] })
    expect([callsOf(turn), spent(turn)]).toEqual([ORDER, [2, 200, 80, 40]])
    expect(said(turn).filter((message) => message.startsWith('user'))).toEqual([`user: ${ENDS.input}`])
  })

  test("LiteLLM's name for a model is parted from its provider", () => {
    const turn = turnOf(SCOPE, [1, 0, 'LiteLLMModel.generate', kind('LLM', { 'llm.model_name': 'openai/gpt-4o-mini' })])
    expect(turn.modelCalls).toMatchObject([{ provider: 'openai', model: 'gpt-4o-mini' }])
  })

  const BROKE = { error: 'It broke.' }
  test.each([
    ['code that calls no tool', code('print(4)'), {}, [], ['python_interpreter {"code":"print(4)"} -> 4']],
    ['code that breaks', code('x = ('), BROKE, [], ['python_interpreter {"code":"x = ("} -> failed: It broke.']],
    [
      'a tool that breaks',
      code('find(7)'),
      BROKE,
      [[4, 2, 'SimpleTool', tool('find', [7]), BROKE]],
      ['find {"id":7} -> failed: It broke.'],
    ],
    ['a call that is refused', ASKS, BROKE, [], ['get_order {"id":7} -> failed: It broke.']],
    ['an answer by a tool call', { tool_calls: [{ name: 'final_answer', arguments: { answer: 'Yes.' } }] }, {}, [], []],
  ])('a step with %s', (_, reply, outcome, tools, expected) => {
    const step = [2, 1, 'Step 1', kind('CHAIN', { 'output.value': '4' }), outcome]
    expect(callsOf(turnOf(SCOPE, RUN, step, [3, 2, 'generate', model(reply)], ...tools))).toEqual(expected)
  })
})

describe('LangSmith', () => {
  const bytes = (value) => Buffer.from(json(value)).toString('base64')
  const run = (type, inputs, outputs, more) => ({
    'langsmith.span.kind': type,
    'langsmith.trace.session_id': 'the-project',
    'gen_ai.system': 'langchain',
    'gen_ai.prompt': inputs,
    'gen_ai.completion': outputs,
    ...more,
  })

  test.each([
    ['text', json],
    ['bytes', bytes],
  ])('reads inputs and outputs sent as %s', (_, encode) => {
    const counts = { ...TOKENS, 'gen_ai.usage.input_token_details': "{'audio': None, 'cache_read': 40}" }
    const generation = { message: { id: ['AIMessage'], kwargs: ASKS }, generation_info: { finish_reason: 'length' } }
    const turn = turnOf(
      'langsmith',
      [
        1,
        0,
        'shop',
        run('chain', encode({ question: ENDS.input }), encode({ output: ENDS.output }), {
          'langsmith.metadata.thread_id': 's1',
        }),
      ],
      [
        2,
        1,
        'ChatOpenAI',
        run('llm', encode({ messages: [[QUESTION]] }), encode({ generations: [[generation]] }), counts),
      ],
      [
        3,
        1,
        'get_order',
        run('tool', encode({ id: 7 }), encode({ output: { ...RESULT, role: undefined, type: 'tool' } })),
      ],
    )
    expect(turn).toMatchObject({ ...ENDS, sessionId: 's1', modelCalls: [{ provider: null, finishReason: 'length' }] })
    expect([callsOf(turn), spent(turn)]).toEqual([ORDER, [1, 100, 40, 20]])
  })

  test('hidden content is missing, and the project is no session', () => {
    const turn = turnOf('langsmith', [1, 0, 'shop', run('chain', {}, {})], [2, 1, 'find', run('tool', {}, bytes({}))])
    expect(turn).toMatchObject({ input: null, output: null, sessionId: turn.turnId })
    expect(callsOf(turn)).toEqual(['find null -> null'])
  })
})

describe('MLflow', () => {
  test.each([
    ['with', json],
    ['without', (value) => value],
  ])('reads values %s their quotes', (_, encode) => {
    const step = (type, inputs, outputs, more) => ({
      'mlflow.spanType': encode(type),
      'mlflow.spanInputs': inputs,
      'mlflow.spanOutputs': typeof outputs === 'string' ? encode(outputs) : outputs,
      ...more,
    })
    const usage = { 'mlflow.chat.tokenUsage': { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 40 } }
    const named = { 'session.id': encode('s1'), 'mlflow.traceTag.user_id': 'u1' }
    const model = { ...usage, 'mlflow.llm.model': encode('gpt-4o-mini'), 'mlflow.llm.cost': { total_cost: 0.5 } }
    const turn = turnOf(
      'mlflow.tracing.provider',
      [1, 0, 'shop', step('AGENT', { question: ENDS.input }, ENDS.output, { ...usage, ...named })],
      [2, 1, 'Completions', step('CHAT_MODEL', { messages: [QUESTION] }, { choices: [{ message: ASKS }] }, model)],
      [3, 1, 'get_order', step('TOOL', { id: 7 }, 'shipped')],
    )
    expect(turn).toMatchObject({
      ...ENDS,
      sessionId: 's1',
      userId: 'u1',
      costUsd: 0.5,
      modelCalls: [{ model: 'gpt-4o-mini' }],
    })
    expect([callsOf(turn), spent(turn)]).toEqual([ORDER, [1, 100, 40, 20]])
  })
})

test.each([
  [{}, 'find null -> Down.'],
  [{ error: 'tool_error' }, 'find null -> failed: Down.'],
])("the Anthropic SDK's tool runner gives its results", (rest, expected) => {
  const attributes = { 'gen_ai.tool.name': 'find', 'anthropic.tool_result.content': [{ type: 'text', text: 'Down.' }] }
  expect(callsOf(turnOf('com.anthropic.sdk.python', [1, 0, 'tool', attributes, rest]))).toEqual([expected])
})

test('AutoGen making an agent is no agent run', () => {
  const attributes = { 'gen_ai.operation.name': 'create_agent', 'gen_ai.agent.name': 'shop' }
  expect(turnOf('autogen-core', [1, 0, 'create_agent shop', attributes]).isAgent).toBe(false)
})

test('the Claude Agent SDK has its tokens on the query, without the cache', () => {
  const counts = {
    'llm.token_count.prompt': 4,
    'llm.token_count.prompt_details.cache_read': 96,
    'llm.token_count.completion': 20,
  }
  const turn = turnOf(
    'openinference.instrumentation.claude_agent_sdk',
    [1, 0, 'query', { 'openinference.span.kind': 'AGENT', ...counts }],
    [2, 1, 'Agent', { 'openinference.span.kind': 'TOOL' }],
    [3, 2, 'sub-agent', { 'openinference.span.kind': 'AGENT', 'agent.name': 'Agent' }],
  )
  expect([turn.agent, spent(turn)]).toEqual(['query', [0, 100, 96, 20]])
})

test("OpenInference's raw reply gives the cached tokens and the finish reason that were not flattened", () => {
  const reply = { choices: [{ message: ANSWER, finish_reason: 'length' }], usage: OPENAI_USAGE }
  const turn = turnOf('test', [
    1,
    0,
    'chat',
    { 'openinference.span.kind': 'LLM', 'llm.token_count.prompt': 100, 'output.value': reply },
  ])
  expect(turn.modelCalls).toMatchObject([{ cachedInputTokens: 40, finishReason: 'length' }])
})

test.each([
  [
    String.raw`{'a': "it's", 'b': 'say "it\'s"\n', 'c': [True, None]}`,
    { a: "it's", b: 'say "it\'s"\n', c: [true, null] },
  ],
  ["{'a': Order(id=1)}", undefined],
  ['None', undefined],
])('Python prints %s', (printed, value) => {
  expect(decodePython(printed)).toEqual(value)
})

test.each([
  ['pydantic-ai', 'include_content', 'final_result'],
  ['logfire', 'ScrubbingOptions', 'logfire.msg'],
  ['google-adk', 'CAPTURE_MESSAGE_CONTENT=SPAN_ONLY', 'gcp.vertex.agent.invocation_id'],
  ['smolagents', 'OPENINFERENCE_HIDE_INPUTS', 'smolagents.task'],
  ['langsmith', 'LANGSMITH_HIDE_INPUTS', 'langsmith.metadata.thread_id'],
  ['mlflow', 'set_inputs', 'mlflow.traceRequestId'],
  ['anthropic', 'TRACES_CONTENT_MODE', 'anthropic.message.stop_reason'],
])('%s names its own setting for content, and its ids are no settings', (dialect, setting, key) => {
  expect(remedyFor('arguments', dialect)).toContain(setting)
  expect(isSetting(key)).toBe(false)
})
