import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { pathOf } from '../support/process.ts'
import { startTestServer } from '../support/server.ts'
import { readProject } from './project.ts'
import { runAgent, runPython, TRANSPORTS } from './run.ts'

const [ORDER, SEARCH, REFUND] = ['Where is order 1001?', 'Find red shoes', 'Refund order 1002']
const FINDINGS = [`${SEARCH}: tool-loop`, `${REFUND}: error-retry`, `${REFUND}: unreported-failure`]
const CONVERSATIONS = pathOf('test/interop/conversations.py')

let server
beforeAll(async () => {
  server = await startTestServer()
})
afterAll(() => server.close())

let runs = 0
async function play(args, options = {}) {
  const project = `run-${++runs}`
  const truth = await runAgent(server, project, args, options)
  return { truth, read: await readProject(server, project) }
}

describe.each([
  ['openai_client.py', expect.any(String)],
  ['langgraph_agent.py', 'visit-1'],
  ['pydantic_ai_agent.py', 'visit-1'],
  ['agents_sdk_agent.py', 'visit-1'],
])('%s', (file, sessionId) => {
  test.each(TRANSPORTS)('gives the true counts, turns and findings over %s', async (transport) => {
    const { truth, read } = await play([file], { transport })
    expect(truth.complaints).toEqual([])
    expect(truth.counts).toMatchObject({
      modelCalls: 12,
      toolCalls: { get_order: 1, search_products: 5, refund: 3 },
      failedToolCalls: 3,
    })
    expect(read.counts).toEqual(truth.counts)
    expect(read.exchanges).toEqual(truth.exchanges)
    expect(read.sessions).toEqual([{ id: sessionId, questions: [ORDER, SEARCH, REFUND] }])
    expect(read.findings).toEqual(FINDINGS)
    expect(read.messages['tool-loop']).toMatch(/^search_products\(.*red shoes.*\) was called 5 times/)
    expect(read.messages['error-retry']).toMatch(/^refund\(.*1002.*\) failed 3 times: .{0,12}payment gateway timeout/)
  })
})

describe('two conversations that begin alike, at the same time, stay two', () => {
  const visits = [SEARCH, REFUND].map((last) => ['Hello', ORDER, last])

  test.each(['chat', 'chat-streamed', 'responses', 'responses-streamed', 'responses-kept'])('%s', async (way) => {
    const { truth, read } = await play([CONVERSATIONS, way, ...visits.map((visit) => JSON.stringify(visit))])
    expect(truth.complaints).toEqual([])
    expect(read.counts).toEqual(truth.counts)
    expect(read.findings).toEqual(FINDINGS)
    expect(read.sessions.map(({ questions }) => questions)).toEqual(visits)
  })
})

describe("a conversation past the SDK's limit of 128 attributes is read whole, and coverage names the setting", () => {
  const searches = ['Find belts', 'Find hats', 'Find mittens', SEARCH]
  const questions = JSON.stringify([...searches, REFUND])
  const askOf = (name) => ['-c', `import shop, ${name}; shop.visit(${name}.answer, ${questions})`]

  test.each([
    ['rootless, on Chat Completions', [CONVERSATIONS, 'chat', questions]],
    ['rootless, on the Responses API, streamed', [CONVERSATIONS, 'responses-streamed', questions]],
    ['LangGraph', askOf('langgraph_agent')],
    ['the Agents SDK', askOf('agents_sdk_agent')],
  ])('%s', async (_, args) => {
    const { truth, read } = await play(args)
    expect(read.counts).toEqual(truth.counts)
    expect(read.exchanges).toEqual(truth.exchanges)
    expect(read.sessions).toHaveLength(1)
    expect(read.findings).toEqual([...searches.map((search) => `${search}: tool-loop`), ...FINDINGS.slice(1)])
    expect(read.remedies.attributes).toContain('OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT')
  })

  test('and that setting closes the gap', async () => {
    const env = { OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: '1000' }
    const { truth, read } = await play([CONVERSATIONS, 'chat', questions], { env })
    expect(read.counts).toEqual(truth.counts)
    expect(read.remedies).not.toHaveProperty('attributes')
  })
})

describe('hidden content counts as missing, and coverage names the setting', () => {
  const hide = async (inputs, outputs) => {
    const { truth, read } = await play(['openai_client.py'], { env: { [inputs]: 'true', [outputs]: 'true' } })
    const { modelCalls, inputTokens, cachedInputTokens, outputTokens } = truth.counts
    expect(read.counts).toMatchObject({ modelCalls, inputTokens, cachedInputTokens, outputTokens })
    expect(read.exchanges).toEqual(Array(read.counts.turns).fill({ input: null, output: null }))
    expect(read.remedies.questions).toContain(inputs)
    expect(read.remedies.answers).toContain(outputs)
    return { truth, read }
  }

  test('with nothing shown, no calls are joined and nothing is found', async () => {
    const { truth, read } = await hide('OPENINFERENCE_HIDE_INPUTS', 'OPENINFERENCE_HIDE_OUTPUTS')
    expect(read.sessions).toHaveLength(truth.counts.modelCalls)
    expect(read.findings).toEqual([])
  })

  test('with only the texts hidden, calls are joined by their ids, and no results are equal', async () => {
    const { truth, read } = await hide('OPENINFERENCE_HIDE_INPUT_TEXT', 'OPENINFERENCE_HIDE_OUTPUT_TEXT')
    expect(read.counts).toMatchObject({ turns: truth.counts.turns, toolCalls: truth.counts.toolCalls })
    expect(read.remedies.results).toContain('OPENINFERENCE_HIDE_INPUT_TEXT')
    expect(Object.values(read.messages).join('\n')).not.toContain('same result')
  })
})

test.each(TRANSPORTS)("the SDK's logs and metrics are accepted over %s", async (transport) => {
  const project = `signals-${++runs}`
  const env = { OTEL_SERVICE_NAME: project, OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip' }
  const { stdout, stderr } = await runPython(server, [pathOf('test/interop/signals.py')], { transport, env })
  expect({ stdout, stderr }).toEqual({ stdout: 'SUCCESS\n', stderr: '' })
  expect(await server.sql(`SELECT body FROM logs WHERE project = '${project}' ORDER BY body`)).toEqual([
    { body: 'inside' },
    { body: 'outside' },
  ])
})
