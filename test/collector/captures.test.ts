import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { createPricer } from '../../collector/prices.ts'
import { groupBy } from '../../store/group.ts'
import { CAPTURES, recordsOf } from '../support/captures.ts'
import { startTestServer } from '../support/server.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
})
afterAll(() => server.close())

describe.each(CAPTURES)('$name', ({ name, truth, requests }) => {
  const inProject = (view) => `(SELECT * FROM ${view} WHERE project = '${name}')`
  const turnsInOrder = `(SELECT turn_id, row_number() OVER (ORDER BY start_time) AS turn FROM ${inProject('turns')}) AS ordered`

  beforeAll(async () => {
    // Each request is scanned before the next, so turns are also derived while their roots are missing.
    for (const { body, headers, path } of requests)
      await server.send(body, { ...headers, 'x-tracehound-project': name }, path)
  })

  test('gives the true counts', async () => {
    const [totals] = await server.sql(`
      SELECT count(*) AS turns, sum(model_calls) AS modelCalls, sum(failed_tool_calls) AS failedToolCalls,
        sum(input_tokens) AS inputTokens, sum(cached_input_tokens) AS cachedInputTokens, sum(output_tokens) AS outputTokens
      FROM ${inProject('turns')}`)
    const tools = await server.sql(`SELECT tool, count(*) AS calls FROM ${inProject('tool_calls')} GROUP BY tool`)
    const sessions = await server.sql(`SELECT session_id AS sessionId, user_id AS userId FROM ${inProject('sessions')}`)
    expect(sessions).toHaveLength(1)
    expect({
      ...totals,
      ...sessions[0],
      toolCalls: Object.fromEntries(tools.map((row) => [row.tool, row.calls])),
    }).toEqual({
      ...truth,
      // These senders do not export it.
      cachedInputTokens: /^(vercel-ai-5|otel-openai)/.test(name) ? null : truth.cachedInputTokens,
    })
  })

  test('has one loop in the second turn, a failing retry and a false claim in the third, and nothing in the first', async () => {
    expect(
      await server.sql(`
        SELECT turn, rule, length(span_ids) AS spans, wasted_tokens FROM findings JOIN ${turnsInOrder} USING (turn_id)
        ORDER BY turn, rule`),
    ).toEqual([
      { turn: 2, rule: 'tool-loop', spans: 5, wasted_tokens: 480 },
      { turn: 3, rule: 'error-retry', spans: 3, wasted_tokens: 240 },
      { turn: 3, rule: 'unreported-failure', spans: 4, wasted_tokens: 0 },
    ])
  })

  test('reads as a transcript with no history repeated', async () => {
    const messages = await server.sql(
      `SELECT role, text FROM messages JOIN ${turnsInOrder} USING (turn_id) WHERE turn = 2 ORDER BY position`,
    )
    expect(messages.map(({ role, text }) => `${role}: ${text}`)).toEqual([
      'system: You are a shop assistant.',
      'user: Find red shoes',
      ...Array(5).fill('tool: []'),
      'assistant: I found nothing.',
    ])
    expect(await server.sql(`SELECT input, output FROM ${inProject('turns')} ORDER BY start_time`)).toEqual([
      { input: 'Where is order 1001?', output: 'Order 1001 has shipped.' },
      { input: 'Find red shoes', output: 'I found nothing.' },
      { input: 'Refund order 1002', output: 'Your refund is done.' },
    ])
  })

  test('shows what went into each model call and tool, and what came out', async () => {
    const contentOfLast = async (view) => {
      const [call] = await server.sql(
        `SELECT turn_id, span_id FROM ${inProject(view)} AS calls JOIN ${turnsInOrder} USING (turn_id) WHERE turn = 1 ORDER BY start_time DESC`,
      )
      return server.get(`/api/traces/${call.turn_id}/spans/${call.span_id}/content`)
    }
    const model = await contentOfLast('model_calls')
    expect(model.input).toMatchObject([
      { role: 'system', text: 'You are a shop assistant.' },
      { role: 'user', text: 'Where is order 1001?' },
      { type: 'call', tool: 'get_order', text: '{"id":"1001"}' },
      { type: 'result', text: expect.stringMatching(/^\{.*"status":"shipped"/) },
    ])
    expect(model.output).toMatchObject([{ role: 'assistant', text: 'Order 1001 has shipped.' }])
    const tool = await contentOfLast('tool_calls')
    expect(JSON.stringify(tool.output)).toContain(tool.output[0].type === 'call' ? '1001' : 'shipped')
  })

  test('gives the same turns when its requests arrive in reverse', () => {
    const turnsOf = (sent) =>
      [...groupBy(sent.flatMap(recordsOf), ({ traceId }) => traceId).values()]
        .filter((records) => records.some(({ log }) => !log))
        .map((spans) => assembleTurn({ spans, quiet: true }, createPricer({})))
        .sort((a, b) => a.startTime - b.startTime)
    expect(turnsOf(requests.toReversed())).toEqual(turnsOf(requests))
  })

  test('has the arguments of every tool call under their names', async () => {
    expect(await server.sql(`SELECT DISTINCT arguments FROM ${inProject('tool_calls')} ORDER BY 1`)).toEqual([
      { arguments: '{"id":"1001"}' },
      { arguments: '{"id":"1002"}' },
      { arguments: '{"query":"red shoes"}' },
    ])
  })
})
