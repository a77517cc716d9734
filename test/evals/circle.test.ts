import { expect, test } from 'vitest'
import { until } from '../agent/investigator/support.ts'
import { askAt, setUpAssistant } from '../support/assistant.ts'
import { finish, sql, use } from '../support/script.ts'

const setUp = setUpAssistant('anthropic')

const REFUNDS = 'How many refunds were there?'
const BUSIEST = 'Which tool is called most, and how often does it fail?'
const SWITCH = 'Use the new prompt.'
const NEW_LINE = 'Run one query at most.'

/** A model that does as its prompt says. Unless it is told to stop, it will not believe an empty result. */
function assistant({ system, parts, tools }) {
  if (tools.length === 0) return { text: 'unchanged' }
  const asked = (question) => parts.some(({ role, text }) => role === 'user' && text.includes(question))
  const done = parts.filter(({ role }) => role === 'result').length
  const queries = system.includes(NEW_LINE) ? 1 : Infinity
  if (asked(SWITCH))
    return [
      use('load_skill', { name: 'prompts' }),
      use('switch_prompt', { name: 'assistant', version: 1 }),
      finish('That is settled.'),
    ][done]
  if (asked(REFUNDS))
    return done < Math.min(queries, 6) ? sql("FROM tool_calls WHERE tool = 'refund'") : finish('There were none.')
  if (done === 0) return sql("SELECT mode(tool) AS tool FROM tool_calls WHERE project = 'shop'")
  if (done === queries) return finish('It is search.')
  return done === 1
    ? sql("SELECT count(*) FILTER (failed) AS failures FROM tool_calls WHERE tool = 'search'")
    : finish('It is search, which never fails.')
}

test("the assistant's flagged turn becomes a case, a new prompt fixes it and breaks another, and approval switches", async () => {
  const { server, model } = setUp
  const send = async (method, path, body) => {
    const answer = await server.request(method, path, body)
    expect(answer.status, JSON.stringify(answer.body)).toBe(200)
    return answer.body
  }
  /** The turn of that answer, once the rules have read it. */
  async function turnOf(question) {
    const [{ traceId }] = (await askAt(server.url, question)).all('started')
    await until(() => server.sql(`FROM turns WHERE turn_id = '${traceId}' AND closed`))
    await server.settle()
    return traceId
  }
  const loopsIn = (turnId) => server.sql(`FROM findings WHERE turn_id = '${turnId}' AND rule = 'tool-loop'`)
  model.play(assistant)

  const [looped, healthy] = [await turnOf(REFUNDS), await turnOf(BUSIEST)]
  const [{ issue_id: issueId }] = await loopsIn(looped)
  expect(await loopsIn(healthy)).toEqual([])

  expect((await send('POST', '/api/datasets/own/cases', { issueId })).ids).toEqual([looped])
  const { ids } = await send('POST', '/api/datasets/own/cases', { turnId: healthy })
  await send('PUT', '/api/datasets/own/expectations', { ids, expect: [{ type: 'text', contains: 'never fails' }] })
  const { text } = await server.get('/api/prompts/assistant/text')
  await send('POST', '/api/prompts/assistant/versions', { text: `${text}\n\n${NEW_LINE}` })

  const production = () =>
    server.sql("SELECT (SELECT count(*) FROM turns WHERE agent = 'assistant') AS turns, count(*) AS n FROM findings")
  const before = await production()
  const { experimentId } = await send('POST', '/api/experiments', {
    dataset: 'own',
    variants: [0, 1].map((version) => ({ target: { type: 'assistant' }, prompt: { name: 'assistant', version } })),
  })
  await until(async () => (await server.get(`/api/experiments/${experimentId}`)).state === 'done')
  const { variants } = await server.get(`/api/experiments/${experimentId}/results`)
  expect(variants[1].comparison).toMatchObject({
    cases: { fixed: [looped], broken: [healthy] },
    quality: { verdict: 'too-few' },
  })
  const trials = await server.get(`/api/experiments/${experimentId}/trials?caseId=${looped}`)
  expect(trials.variants.map(([{ replay }]) => replay.findings.some(({ rule }) => rule === 'tool-loop'))).toEqual([
    true,
    false,
  ])
  expect(await production()).toEqual(before)

  async function inUseAfter(approved) {
    const onEvent = ({ type, callId }, chatId) =>
      type === 'approval_asked' && send('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved })
    const [{ action }] = (await askAt(server.url, SWITCH, { onEvent })).all('approval_asked')
    expect(action).toContain(`+${NEW_LINE}`)
    return (await server.get('/api/prompts/assistant')).inUse
  }
  expect(await inUseAfter(false)).toBe(0)
  expect(await inUseAfter(true)).toBe(1)
  expect(await loopsIn(await turnOf(REFUNDS))).toEqual([])

  await send('POST', '/api/prompts/assistant/back', {})
  expect(await loopsIn(await turnOf(REFUNDS))).toMatchObject([{ issue_id: issueId }])
})
