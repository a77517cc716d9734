import { describe, expect, test } from 'vitest'
import { errorInResult } from '../../collector/assembly/failure.ts'
import { agentTurn, assemble, call, fail, say, span, spanIdOf, text, times, together, user } from '../support/traces.ts'

const AGENT = { 'gen_ai.operation.name': 'invoke_agent' }
const chat = (id, start, attributes, rest = {}) =>
  span({ id, start, attributes: { 'gen_ai.operation.name': 'chat', ...attributes }, ...rest })
const tool = (id, start, name, attributes = {}, rest = {}) =>
  span({
    id,
    start,
    attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...attributes },
    ...rest,
  })
const tokens = (input, output = 1) => ({ 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output })
const exchange = (input, output) => ({ 'gen_ai.input.messages': input, 'gen_ai.output.messages': output })
const asks = (...calls) => ({
  role: 'assistant',
  parts: calls.map(([id, name, args]) => ({ type: 'tool_call', id, name, arguments: args })),
})
const gives = (id, response) => ({ role: 'tool', parts: [{ type: 'tool_call_response', id, response }] })
const callsOf = (turn) => turn.toolCalls.map((one) => `${one.tool} ${one.arguments} ${one.result} ${one.source}`)
const said = (turn) => turn.messages.map(({ role, text }) => `${role}: ${text}`)

describe('tool calls', () => {
  test('are recovered from messages, once each, with their own ids', () => {
    const steps = [together(call('a', { n: 1 }, 'one'), call('a', { n: 2 }, 'two')), fail('b', {}, 'no'), say('done')]
    const turn = assemble(agentTurn(steps, { toolSpans: false }))
    expect(callsOf(turn)).toEqual(['a {"n":1} one messages', 'a {"n":2} two messages', 'b {} Error: no messages'])
    expect(turn.toolCalls.map((one) => one.failed)).toEqual([false, false, true])
    expect(new Set(turn.toolCalls.map((one) => one.callId)).size).toBe(3)
  })

  test('are recovered one by one where only some have spans', () => {
    const spans = agentTurn([call('a', {}, 'x'), fail('a', {}, 'no'), call('a', {}, 'y'), say('done')])
    expect(callsOf(assemble(spans.filter((one) => !one.status.code)))).toEqual([
      'a {} x span',
      'a {} Error: no messages',
      'a {} y span',
    ])
  })

  test('of earlier turns, which the history repeats, do not count', () => {
    const history = [
      text('user', 'first'),
      asks(['c1', 'a', {}]),
      gives('c1', 'old'),
      text('assistant', 'ok'),
      text('user', 'next'),
    ]
    const turn = assemble([
      chat(1, 0, exchange(history, [asks(['c1', 'a', {}])])),
      chat(2, 20, exchange([...history, asks(['c1', 'a', {}]), gives('c1', 'new')], [text('assistant', 'bye')])),
    ])
    expect(callsOf(turn)).toEqual(['a {} new messages'])
    expect(said(turn)).toEqual(['user: next', 'assistant: bye'])
  })

  test('that reuse an id stay apart, and meet the right spans', () => {
    const turn = assemble(
      times(3, (index) => [
        chat(10 + index, index * 100, { 'gen_ai.output.messages': [asks(['same', 'a', { index }])] }),
        tool(20 + index, index * 100 + 50, 'a', { 'gen_ai.tool.call.id': 'same' }),
      ]),
    )
    expect(callsOf(turn)).toEqual([0, 1, 2].map((index) => `a {"index":${index}} null span`))
  })

  test('without ids meet their spans by arguments, in whatever order they ran', () => {
    const calls = asks([undefined, 'a', { city: 'Oslo' }], [undefined, 'a', { city: 'Rome' }])
    const turn = assemble([
      chat(1, 0, exchange([text('user', 'q')], [calls])),
      tool(2, 20, 'a', { 'gen_ai.tool.call.arguments': 'Rome' }),
      tool(3, 21, 'a', { 'gen_ai.tool.call.arguments': '{ "city": "Oslo" }' }),
      chat(4, 50, exchange([text('user', 'q'), calls, gives(undefined, 'cold'), gives(undefined, 'warm')], [])),
    ])
    expect(callsOf(turn)).toEqual(['a {"city":"Rome"} warm span', 'a { "city": "Oslo" } cold span'])
  })

  test('meet their spans by id even when the clock of the tool is behind', () => {
    const turn = assemble([
      chat(1, 500, { 'gen_ai.output.messages': [asks(['c1', 'a', { n: 1 }])] }),
      tool(2, 0, 'a', { 'gen_ai.tool.call.id': 'c1' }),
    ])
    expect(callsOf(turn)).toEqual(['a {"n":1} null span'])
  })

  test('are found in the next input when outputs are not recorded, or streamed without arguments', () => {
    const question = [text('user', 'q')]
    const next = chat(2, 20, { 'gen_ai.input.messages': [...question, asks(['c1', 'a', { n: 1 }]), gives('c1', 'x')] })
    for (const output of [undefined, [asks(['c1', 'a', {}])]]) {
      expect(callsOf(assemble([chat(1, 0, exchange(question, output)), next]))).toEqual(['a {"n":1} x messages'])
    }
  })

  test("are found in an agent's output when nothing else is exported", () => {
    const output = [asks(['c1', 'a', {}]), gives('c1', 'x'), text('assistant', 'done')]
    const turn = assemble([
      span({ id: 1, attributes: { ...AGENT, ...exchange([text('user', 'q')], output), ...tokens(70) } }),
    ])
    expect([callsOf(turn), said(turn), turn.inputTokens]).toEqual([
      ['a {} x messages'],
      ['user: q', 'assistant: done'],
      70,
    ])
  })

  test('with a span inside a span of the same tool are one call', () => {
    const turn = assemble([tool(1, 0, 'a'), tool(2, 1, 'a', { 'gen_ai.tool.call.result': 'x' }, { parent: 1 })])
    expect(callsOf(turn)).toEqual(['a null x span'])
  })

  test('keep long ids exact and letters readable', () => {
    const output =
      '[{"role":"assistant","parts":[{"type":"tool_call","name":"a","arguments":{"id": 9007199254740993, "x": NaN}}]}]'
    expect(assemble([chat(1, 0, { 'gen_ai.output.messages': output })]).toolCalls[0].arguments).toBe(
      '{"id":"9007199254740993","x":"NaN"}',
    )
    const escaped = '{"q": "caf\\u00e9 \\\\u00e9 \\u0022 \\ud83c"}'
    expect(assemble([tool(1, 0, 'a', { 'gen_ai.tool.call.result': escaped })]).toolCalls[0].result).toBe(
      '{"q": "café \\\\u00e9 \\u0022 \ufffd"}',
    )
  })
})

describe('tokens', () => {
  test('of two spans for one model call count once, with the counts of the inner and the messages of the outer', () => {
    const turn = assemble([
      chat(1, 0, { ...tokens(60), ...exchange([text('user', 'q')], [text('assistant', 'a')]) }),
      span({ id: 2, parent: 1 }),
      chat(3, 1, tokens(100), { parent: 2 }),
    ])
    expect([turn.modelCalls.length, turn.inputTokens, turn.input, turn.output]).toEqual([1, 100, 'q', 'a'])
  })

  test("of a sub-agent count even when its tool hangs under the model call's span", () => {
    const turn = assemble([
      chat(1, 0, tokens(100)),
      tool(2, 1, 'a', {}, { parent: 1 }),
      chat(3, 2, tokens(7), { parent: 2 }),
    ])
    expect([turn.modelCalls.length, turn.inputTokens]).toEqual([2, 107])
  })

  test('on the root count once even when the span between it and the calls is missing', () => {
    const turn = assemble([
      span({ id: 1, attributes: { ...AGENT, ...tokens(100) } }),
      chat(3, 1, tokens(100), { parent: 2 }),
    ])
    expect(turn.inputTokens).toBe(100)
  })

  test('are unknown, not 0, when none are sent', () => {
    expect(assemble([chat(1, 0, {})])).toMatchObject({ inputTokens: null, outputTokens: null, costUsd: null })
  })
})

describe('cost', () => {
  const using = (model, more = {}) => chat(1, 0, { 'gen_ai.request.model': model, ...tokens(1_000_000, 0), ...more })

  test.each([
    ['a list price', using('gpt-4o-mini'), 0.15],
    ['a provider that is only a library', using('gpt-4o-mini', { 'gen_ai.system': 'my-framework' }), 0.15],
    ["a gateway's prefix", using('openai/gpt-4o-mini'), 0.15],
    ["the sender's own figure", using('house-model', { 'gen_ai.usage.cost': 0.5 }), 0.5],
    ["the user's price before the list's", using('gpt-4o'), 7],
    [
      "the user's pattern, with its cache price",
      using('mine-2', { 'gen_ai.usage.cache_read.input_tokens': 500_000 }),
      1.5,
    ],
    ['no price', using('house-model'), null],
  ])('%s', (_, one, cost) => {
    const prices = { 'gpt-4o': { input: 7, output: 7 }, 'mine-*': { input: 2, output: 2, cacheRead: 1 } }
    expect(assemble([one], { prices }).costUsd).toEqual(cost && expect.closeTo(cost, 9))
  })

  test("of a turn is unknown when one call's price is, but not when a call failed without spending", () => {
    expect(
      assemble([using('gpt-4o-mini'), chat(2, 20, { 'gen_ai.request.model': 'house', ...tokens(5) })]).costUsd,
    ).toBeNull()
    expect(assemble([using('gpt-4o-mini'), chat(2, 20, {}, { error: '429' })]).costUsd).toBeCloseTo(0.15)
  })
})

describe('odd traces', () => {
  test('a parent cycle is cut at its earliest span', () => {
    const turn = assemble([
      chat(2, 5, tokens(1), { parent: 1 }),
      span({ id: 1, parent: 2, name: 'first', attributes: AGENT }),
      tool(3, 7, 'a', {}, { parent: 3 }),
    ])
    expect([turn.name, turn.spanCount, turn.inputTokens, turn.toolCalls.length]).toEqual(['first', 3, 1, 1])
  })

  test('an end before the start, or no time at all, is an unknown duration that spoils no other', () => {
    const timeless = { startTimeUnixNano: '0', endTimeUnixNano: '0' }
    const turn = assemble([chat(1, 0, {}), tool(2, 5, 'a', {}, { end: -9000 }), tool(3, 0, 'b', {}, timeless)])
    expect([turn.durationMs, ...turn.toolCalls.map((one) => one.durationMs)]).toEqual([10, null, null])
  })

  test('a chain of 30,000 spans and JSON nested as deep are ordinary input', () => {
    const deep = `${'['.repeat(30_000)}${']'.repeat(30_000)}`
    const turn = assemble([
      ...times(30_000, (index) => span({ id: index + 1, parent: index })),
      chat(40_000, 1, { 'gen_ai.input.messages': deep, ...tokens(5) }, { parent: 30_000 }),
      tool(40_001, 2, 'a', { 'gen_ai.tool.call.arguments': deep, 'gen_ai.tool.call.result': `{"error":${deep}}` }),
    ])
    expect([turn.spanCount, turn.inputTokens, turn.toolCalls.length]).toEqual([30_002, 5, 1])
  })

  test('JSON that a limit on length has cut off stays as text', () => {
    const cut = JSON.stringify({
      at: 1_700_000_000_000_000,
      body: JSON.stringify(times(100_000, () => ({ k: 'v' }))),
    }).slice(0, -5)
    expect(assemble([tool(1, 0, 'a', { 'gen_ai.tool.call.result': cut })]).toolCalls[0].result).toBe(cut)
  })

  test('a trace of unknown spans is kept, but is no agent turn', () => {
    expect(assemble([span({ id: 1, name: 'GET /health' })])).toMatchObject({ isAgent: false, name: 'GET /health' })
  })

  test('a turn is open until its root arrives or it is quiet', () => {
    const closed = (root, quiet) => assemble(agentTurn([say('a')], { root }), { quiet }).closed
    expect([closed(false, false), closed(true, false), closed(false, true)]).toEqual([false, true, true])
  })

  test('a user who says the same twice is heard twice, and a retried prompt once', () => {
    const turn = assemble(
      agentTurn([say('', { modelError: '429' }), say('Sure?'), user('yes'), say('Really?'), user('yes'), say('Done')]),
    )
    expect(said(turn).join('|')).toBe(
      'user: Can you help?|assistant: Sure?|user: yes|assistant: Really?|user: yes|assistant: Done',
    )
    expect(turn.modelCalls.map((one) => one.spanId)[0]).toBe(spanIdOf(2))
  })
})

describe('a failure that is told only by the result', () => {
  test.each([
    'Error: no such order',
    'Error: 503',
    'HTTP 500 Internal Server Error',
    'Permission denied',
    '❌ Refund failed',
    "{'error': \"can't\", 'data': None}",
    '{"status": "failed"}',
    '{"statusCode": 503}',
    '{"errors": [{"message": "x"}], "data": null}',
    '{"exit_code": 1, "stderr": "boom"}',
    'ERROR:\nFile exists',
    'TypeError: x is undefined',
    'Error executing tool refund: declined',
    'MCP error -32602: bad arguments',
    'An error occurred while running the tool.',
    'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1',
    'Tool refund returned: Error: declined',
    'Failed to connect to the gateway',
    '{"error": "declined"}',
    '{"error": {"code": 5}}',
    '{"success": false}',
    '{"status": "error", "message": "declined"}',
    '{"isError": true, "content": []}',
  ])('%j is one', (result) => expect(errorInResult(result)).toBeTruthy())

  test.each([
    'No errors found',
    'Errors: 0',
    'error: none',
    'Error handling in Go: a guide',
    'Standard error: 0.02',
    'def f():\n  raise ValueError("x")',
    'Found 3 log lines:\nError: disk full',
    '{"error": null, "data": 1}',
    '{"error": "", "ok": true}',
    '{"order": 1, "status": "failed"}',
    'Failed: 0, Passed: 12',
    '{"errors": ["a typo"], "checked": 3}',
    '{"exit_code": 1, "stderr": ""}',
    "{'error': None}",
    '[{"error": "a row of a log"}]',
    '',
  ])('%j is none', (result) => expect(errorInResult(result, 'get_order')).toBeUndefined())
})

test("a sub-agent's first message follows the call that started it, though both began at once", () => {
  const { messages, toolCalls } = assemble(
    agentTurn([call('researcher', {}, 'done', { inside: [say('Found.')] }), say('Here.')]),
  )
  const order = [...messages, ...toolCalls].sort((a, b) => a.position - b.position)
  expect(order.map((item) => item.tool ?? item.text)).toEqual(['Can you help?', 'researcher', '{}', 'Found.', 'Here.'])
})
