import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startTestServer } from '../support/server.ts'
import { either } from '../support/store.ts'
import { agentTurn, call, fail, keyValues, request, say, times } from '../support/traces.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
})
// It fails if anything was logged, such as a turn that could not be read or a rule that threw.
afterAll(() => server.close())

const KEYS =
  `gen_ai.operation.name gen_ai.input.messages gen_ai.output.messages gen_ai.system_instructions gen_ai.tool.name
  gen_ai.tool.call.arguments gen_ai.tool.call.result gen_ai.tool.call.id gen_ai.tool.definitions gen_ai.usage.input_tokens
  gen_ai.usage.cache_read.input_tokens gen_ai.usage.cost gen_ai.request.model gen_ai.provider.name gen_ai.agent.name
  gen_ai.response.finish_reasons gen_ai.prompt.0.content session.id user.id error.type openinference.span.kind input.value
  output.value metadata llm.input_messages.0.message.role llm.tools.0.tool.json_schema ai.operationId ai.prompt
  ai.response.toolCalls ai.toolCall.args`.split(/\s+/)
const FIELDS =
  `role type parts content id name arguments function tool_calls messages kwargs output error status text value
  properties required toString __proto__`.split(/\s+/)
const WORDS = [
  'user',
  'tool',
  'tool_call',
  'text',
  'chat',
  'TOOL',
  'LLM',
  'AGENT',
  'ai.toolCall',
  'Error: x',
  'constructor',
  '',
  '\0',
  '\ud83c',
  '%',
]

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...WORDS, null, true, -1, 0.5, 2 ** 53 - 1, 1e300, { toString: 1 }),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...FIELDS), tie('value'), { maxKeys: 4 }),
  ),
}))
const time = fc.constantFrom(undefined, undefined, undefined, '0', '1', '9223372036854775808', '18446744073709551615')
const spoiling = fc.record({
  attributes: fc.dictionary(fc.constantFrom(...KEYS), value, { maxKeys: 4 }),
  start: time,
  end: time,
})

const STEPS = [
  ...times(3, () => call('search', {}, '[]')),
  ...times(3, () => fail('refund', { id: 1 }, 'no')),
  say('It is done.'),
]

test('no value in any attribute or time stops a turn from being stored, scanned and read', async () => {
  const turns = fc.sample(fc.array(spoiling, { minLength: 14, maxLength: 14 }), { seed: 4318, numRuns: 500 })
  const spans = turns.flatMap((spoilings, index) =>
    agentTurn(STEPS, { trace: index + 1 }).map((one, position) => {
      const { attributes, start = one.startTimeUnixNano, end = one.endTimeUnixNano } = spoilings[position]
      return {
        ...one,
        startTimeUnixNano: start,
        endTimeUnixNano: end,
        attributes: [...one.attributes, ...keyValues(attributes)],
      }
    }),
  )
  await server.send(request(spans))
  expect(server.errors).toEqual([])
  expect(
    await server.sql(
      `SELECT ${either('count(json_keys(attributes))', 'countIf(isValidJSON(attributes))')} AS n FROM spans`,
    ),
  ).toEqual([{ n: spans.length }])

  const { issues } = await server.get('/api/issues')
  const { sessions } = await server.get('/api/sessions?limit=20')
  const paths = [
    '/api/coverage',
    ...issues.slice(0, 20).map((issue) => `/api/issues/${issue.issueId}`),
    ...sessions.map((session) => `/api/sessions/${encodeURIComponent(session.sessionId)}`),
  ]
  expect(paths).toHaveLength(41)
  for (const path of paths) expect([path, (await server.request('GET', path)).status]).toEqual([path, 200])
})
