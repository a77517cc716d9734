import fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { remedyFor } from '../../collector/conventions/index.ts'
import { claudeCode, codex, geminiCli, turnsIn } from '../support/coding-agents.ts'
import { startTestServer } from '../support/server.ts'
import { call, fail, keyValues, say, times, together } from '../support/traces.ts'

const geminiInTerminal = (session, options) => geminiCli(session, { ...options, terminal: true })
const AGENTS = Object.entries({ claudeCode, codex, geminiCli, geminiInTerminal })
const SIGNALS = Object.entries({ logs: {}, spans: { logs: false, spans: true }, both: { spans: true } })
const EVERYTHING = { spans: true, content: true }
const MINUTES = 300_000

const shell = (command, result = 'ok', options = {}) => call('shell', { command }, result, options)
const SESSION = [
  ['What is here?', together(shell('ls src'), shell('ls test')), say('Two folders.')],
  ['Find the boots', ...times(5, () => shell('cat stock', 'sandals')), say('There are none.')],
  ['Refund it', ...times(3, () => fail('shell', { command: 'refund 7' }, 'gateway timeout')), say('It did not work.')],
]
const countsOf = ({ modelCalls, toolCalls, inputTokens, cachedInputTokens, outputTokens }) => [
  modelCalls.length,
  toolCalls.length,
  inputTokens,
  cachedInputTokens,
  outputTokens,
]
const COUNTS = [
  [2, 2, 200, 80, 40],
  [6, 5, 600, 240, 120],
  [4, 3, 400, 160, 80],
]
const only = async (requests, options?) => {
  const turns = await turnsIn(requests, options)
  expect(turns).toHaveLength(1)
  return turns[0]
}

describe.each(AGENTS)('%s', (_, agent) => {
  test.each(SIGNALS)('gives the true counts from %s, in any order', async (_, signals) => {
    const requests = agent(SESSION, { ...signals, content: true })
    const turns = await turnsIn(requests)
    expect(turns.map(countsOf)).toEqual(COUNTS)
    for (const turn of turns) expect(turn).toMatchObject({ sessionId: 'session-1', costUsd: expect.any(Number) })
    const [shuffled] = fc.sample(fc.shuffledSubarray(requests, { minLength: requests.length }), { numRuns: 1, seed: 8 })
    expect(await turnsIn(shuffled)).toEqual(turns)
  })

  test.each(SIGNALS)('names its own setting for what %s lack', async (_, signals) => {
    const { dialect } = await only(agent(SESSION.slice(0, 1), signals))
    expect(remedyFor('questions', dialect)).toMatch(
      /OTEL_LOG_USER_PROMPTS|log_user_prompt|GEMINI_TELEMETRY_LOG_PROMPTS/,
    )
  })

  test('counts no call twice while its records arrive', async () => {
    const requests = agent(SESSION.slice(0, 1), EVERYTHING)
    for (const order of [requests, requests.toReversed()]) {
      for (const count of order.keys()) {
        const turns = await turnsIn(order.slice(0, count + 1))
        expect(turns.flatMap(({ modelCalls }) => modelCalls).length).toBeLessThanOrEqual(2)
        expect(turns.flatMap(({ toolCalls }) => toolCalls).length).toBeLessThanOrEqual(2)
      }
    }
  })

  test('with all its content, has a transcript, the loop and the retry', async () => {
    const turns = await turnsIn(agent(SESSION, EVERYTHING))
    expect(turns.map(({ rules }) => rules)).toEqual([[], ['tool-loop'], ['error-retry']])
    expect(turns[1].findings).toMatchObject([{ wastedTokens: 480 }])
    for (const [index, [question, ...steps]] of SESSION.entries()) {
      const { messages, toolCalls, modelCalls } = turns[index]
      expect(turns[index]).toMatchObject({ userId: 'user-1@example.com', closed: true })
      expect(messages.map(({ text }) => text)).toEqual([question, steps.at(-1).reply])
      expect(toolCalls[0].requestedBy).toBe(modelCalls[0].callId)
    }
  })

  test.each([{}, { spans: true }])('finds no loop in varied work whose content is withheld (%o)', async (signals) => {
    const work = ['Tidy up', ...times(20, (index) => fail('shell', { command: `rm ${index}` }, 'no')), say('No.')]
    const turn = await only(agent([work], signals), { quiet: true })
    expect(turn).toMatchObject({ input: null, output: null, messages: [], rules: [] })
    expect(turn.toolCalls.filter(({ failed }) => failed)).toHaveLength(20)
  })

  test("keeps sub-agents' calls and answers apart from the turn's own", async () => {
    const inside = [shell('cat README'), say('Read.')]
    const start = (task) => call(agent === claudeCode ? 'Agent' : 'helper', { task }, `Done: ${task}`, { inside })
    const work = ['Split it', together(start('one'), start('two'), start('three')), say('All done.')]
    for (const spans of agent === claudeCode ? [true, false] : [true]) {
      const turn = await only(agent([work], { spans, content: true }))
      expect(countsOf(turn)).toEqual([8, 6, 800, 320, 160])
      expect(turn).toMatchObject({ input: 'Split it', output: 'All done.', rules: [] })
      expect(new Set(turn.toolCalls.map(({ scope }) => scope)).size).toBe(4)
    }
  })

  test("does not take the user's time to approve for slowness", async () => {
    const work = ['Deploy', shell('deploy', 'ok', { askedMs: MINUTES }), say('Deployed.')]
    for (const spans of agent === claudeCode || agent === codex ? [true, false] : [true]) {
      const turn = await only(agent([work], { spans, content: true }))
      expect(turn.durationMs).toBeGreaterThan(MINUTES)
      expect([countsOf(turn), turn.rules]).toEqual([[2, 1, 200, 80, 40], []])
    }
  })

  test('stays open between two steps, and is not blamed if it is stopped there', async () => {
    for (const content of [true, false]) {
      const requests = agent([['Look', shell('ls')]], { content })
      expect(await only(requests)).toMatchObject({ closed: false })
      expect(await only(requests, { quiet: true })).toMatchObject({ output: null, rules: [] })
    }
  })

  test('closes when the provider refuses a request for good', async () => {
    const turn = await only(agent([['Hello', say(undefined, { modelError: agent === claudeCode ? 'Too long' : 400 })]]))
    expect(turn).toMatchObject({ closed: true, rules: ['provider-error'] })
    expect(turn.modelCalls).toMatchObject([{ error: expect.stringMatching(/^400/) }])
  })
})

describe.each(Object.entries({ codex, geminiCli }))('%s', (_, agent) => {
  test.each([{}, { spans: true }])('has a failed attempt and its retry as two calls (%o)', async (signals) => {
    const turn = await only(
      agent([['Hello', say(undefined, { modelError: 503 }), say('Hi.')]], { ...signals, content: true }),
    )
    expect(turn.modelCalls.map(({ failed }) => failed)).toEqual([true, false])
    expect(turn).toMatchObject({ output: 'Hi.', inputTokens: 100, closed: true })
  })

  test('fails a command by its exit code, unless it only found nothing', async () => {
    const steps = [shell('grep x', '', { exitCode: 1 }), ...times(3, () => shell('make', 'no rule', { exitCode: 2 }))]
    const turn = await only(agent([['Build', ...steps, say('It fails.')]], { content: true }))
    expect(turn.toolCalls.map(({ failed }) => failed)).toEqual([false, true, true, true])
    expect(turn.rules).toEqual(['error-retry'])
  })
})

describe.each(Object.entries({ claudeCode, geminiInTerminal }))('%s', (_, agent) => {
  test('ends a turn at a call that the user turns down', async () => {
    const work = ['Wipe it', shell('rm -r .', '', { askedMs: MINUTES, rejected: true })]
    for (const spans of agent === claudeCode ? [true, false] : [true]) {
      const turn = await only(agent([work], { spans, content: true }))
      expect(turn).toMatchObject({ closed: true, cutShort: 'cancelled', rules: [] })
      expect(turn.toolCalls).toMatchObject([{ failed: true, error: 'Rejected by the user' }])
    }
  })

  test('makes no turn of a command, and adds none of its time to the turn before', async () => {
    for (const spans of [true, false]) {
      const turn = await only(agent([['Hello', say('Hi.')], ['/quit']], { spans }))
      expect(turn.durationMs).toBeLessThan(1000)
    }
  })
})

describe('Claude Code', () => {
  test.each([{}, { spans: true }])(
    'pays for its own calls, which are no part of the talk or its time (%o)',
    async (signals) => {
      const steps = [
        say('A greeting', { purpose: 'generate_session_title' }),
        say('Hi.'),
        say('Say more', { purpose: 'prompt_suggestion', afterMs: MINUTES }),
      ]
      const turn = await only(claudeCode([['Hello', ...steps]], { ...signals, content: true }))
      expect(turn).toMatchObject({ closed: true, output: 'Hi.', costUsd: 3 / 64, cacheWriteTokens: 30, rules: [] })
      expect(turn.messages.map(({ text }) => text)).toEqual(['Hello', 'Hi.'])
      expect(turn.durationMs).toBeLessThan(1000)
    },
  )

  test('waits for the user who turns a call down and says what to do instead', async () => {
    const work = ['Wipe it', shell('rm -r .', '', { askedMs: MINUTES, rejected: true }), say('I will not.')]
    expect(await only(claudeCode([work]))).toMatchObject({ cutShort: null, rules: [] })
  })

  test.each([
    [{}, 'mcp_tool'],
    [{ content: true }, 'mcp__shop__refund'],
    [{ spans: true }, 'mcp__shop__refund'],
  ])('names an MCP tool as well as it can (%o)', async (options, tool) => {
    const turn = await only(
      claudeCode([['Refund', fail('mcp__shop__refund', { id: 7 }, 'no'), say('It failed.')]], options),
    )
    expect(turn).toMatchObject({ toolCalls: [{ tool, failed: true }], rules: [] })
  })

  test.each([
    ['values that were cut short', { file_path: 'a.ts', content: 'const a…[900 chars]' }, EVERYTHING],
    ['a path alone', { file_path: 'a.ts' }, { ...EVERYTHING, logs: false }],
  ])('does not take calls to be the same by %s', async (_, args, options) => {
    const turn = await only(
      claudeCode([['Write', ...times(5, () => call('Write', args, 'ok')), say('Done.')]], options),
    )
    expect(turn.rules).toEqual([])
  })

  test('finds a loop in logs alone by the size of its results', async () => {
    const rulesOf = async (resultOf) => {
      const steps = times(5, (at) => shell('cat stock', resultOf(at)))
      return (await only(claudeCode([['Find', ...steps, say('None.')]], { content: true }))).findings
    }
    expect(await rulesOf(() => 'sandals')).toMatchObject([
      { rule: 'tool-loop', message: expect.stringContaining('same size') },
    ])
    expect(await rulesOf((at) => 'sandals '.repeat(at + 1))).toEqual([])
  })

  test("reads a reply from the API's raw body", async () => {
    const requests = claudeCode([['Hello', say('Hi.')]])
    const [record] = requests.at(-1).resourceLogs[0].scopeLogs[0].logRecords
    const body = { content: [{ type: 'text', text: 'Hi.' }], stop_reason: 'end_turn' }
    record.attributes.push(...keyValues({ 'event.name': 'api_response_body', body }))
    record.body.stringValue = 'claude_code.api_response_body'
    expect(await only(requests)).toMatchObject({ output: 'Hi.', closed: true })
  })
})

describe('Codex', () => {
  test('leaves its own workings out of a turn', async () => {
    const { spans } = await only(codex(SESSION.slice(0, 1), EVERYTHING))
    expect(spans.map(({ kind }) => kind)).toEqual(['step', 'agent', 'model', 'tool', 'tool', 'model'])
  })

  test('adds no time to a turn for a later call that has no prompt', async () => {
    const turn = await only(codex([['Hello', say('Hi.'), say(undefined, { afterMs: MINUTES })]]))
    expect(turn).toMatchObject({ inputTokens: 200, rules: [] })
    expect(turn.durationMs).toBeLessThan(1000)
  })

  test("without spans, has a sub-agent's turn in the session that it served", async () => {
    const work = ['Split it', call('helper', { task: 'Count' }, 'ok', { inside: [say('Two.')] }), say('Done.')]
    expect(await turnsIn(codex([work], { content: true }))).toMatchObject([
      { sessionId: 'session-1', input: 'Split it', inputTokens: 200 },
      { sessionId: 'session-1', input: 'Count', inputTokens: 100 },
    ])
  })
})

test("Gemini CLI's choice of a model is paid for, and is no part of the talk", async () => {
  const turn = await only(
    geminiCli([['Hello', say('{"model":"small"}', { purpose: 'utility_router' }), say('Hi.')]], EVERYTHING),
  )
  expect(turn).toMatchObject({ inputTokens: 200, messages: [{ text: 'Hello' }, { text: 'Hi.' }] })
})

const server = await startTestServer()
afterAll(() => server.close())

test.each(AGENTS.slice(0, 3))('%s through the server: logs, then spans, then both again', async (project, agent) => {
  const requests = agent(SESSION, EVERYTHING)
  const send = (key, path) =>
    server.send({ [key]: requests.flatMap((one) => one[key] ?? []) }, { 'x-tracehound-project': project }, path)
  const [sendLogs, sendSpans] = [() => send('resourceLogs', '/v1/logs'), () => send('resourceSpans', '/v1/traces')]
  const read = () =>
    server.sql(`
      SELECT turn_id, model_calls, tool_calls, input_tokens, cached_input_tokens, output_tokens
      FROM turns WHERE project = '${project}' ORDER BY start_time`)

  await sendLogs()
  const turns = await read()
  expect(turns.map((turn) => Object.values(turn).slice(1))).toEqual(COUNTS)
  const turnId = turns[1].turn_id
  const { traceId, spanId } = (await server.get(`/api/turns/${turnId}`)).spans.find(({ kind }) => kind === 'tool')
  const route = `/api/traces/${traceId}/spans/${spanId}`
  expect(await server.get(route)).toMatchObject({ spanId, name: expect.stringContaining('tool_') })
  expect((await server.get(`${route}/content`)).input).toMatchObject([{ text: '{"command":"cat stock"}' }])

  for (const next of [sendSpans, sendLogs, sendSpans]) await next()
  expect(await read()).toEqual(turns)
  const traces = await server.sql(`SELECT DISTINCT trace_id FROM spans WHERE turn_id = '${turnId}'`)
  expect(traces).toHaveLength(agent === geminiCli ? 11 : 1)
  for (const { trace_id } of traces) expect((await server.get(`/api/turns/${trace_id}`)).turn.turnId).toBe(turnId)
  const findings = await server.sql(`SELECT rule FROM findings WHERE project = '${project}' ORDER BY rule`)
  expect(findings).toEqual([{ rule: 'error-retry' }, { rule: 'tool-loop' }])
})

test('a turn whose logs do not show its end closes when the next one begins', async () => {
  const closed = async (turns) => {
    const resourceLogs = codex(SESSION.slice(0, turns)).flatMap((one) => one.resourceLogs ?? [])
    await server.send({ resourceLogs }, { 'x-tracehound-project': 'unended' }, '/v1/logs')
    return (await server.sql("SELECT closed FROM turns WHERE project = 'unended' ORDER BY start_time")).map(
      Object.values,
    )
  }
  expect(await closed(1)).toEqual([[false]])
  expect(await closed(2)).toEqual([[true], [false]])
})
