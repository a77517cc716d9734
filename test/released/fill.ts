import { claudeCode } from '../support/coding-agents.ts'
import { loopTurn } from '../support/datasets.ts'
import { refundTurn } from '../support/investigator.ts'
import { conversation } from '../support/lone-calls.ts'
import { agentTurn, request, say, T0, traceIdOf } from '../support/traces.ts'
import { everyRole } from './model.ts'
import { bearer, clientWith, serve, until } from './serve.ts'

// Uses the product as people would, so that a folder has every kind of record.

const CONFIG = { redact: { patterns: { voucher: 'VOUCHER-\\d+' } } }
const COLUMNS = "turn_id, NULL AS span_ids, '' AS group_by"
const LOOP = traceIdOf(1)

const issueWhere = async (api, condition: string) =>
  (await api.sql(`SELECT issue_id FROM issues WHERE project = 'shop' AND ${condition}`))[0].issue_id

async function finished(api, path: string, state = 'done') {
  const ended = await api.ended(path)
  if (ended.state !== state) throw new Error(`${path} is not ${state}: ${JSON.stringify(ended)}`)
  return ended
}

/** What only a restart leaves: a rule that was paused for being slow, and a demo that was cut off. */
async function beforeRestart(api) {
  const endless = 'FROM turns, LATERAL range(span_count * 1000000000000) AS r(i) GROUP BY ALL'
  await api.put('/api/rules/endless', { sql: `SELECT ${COLUMNS}, sum(hash(i)) AS message ${endless}` })
  await api.ingest(request(agentTurn([say('Yes.')], { trace: 9, question: 'Is VOUCHER-1234 still good?' })))
  await api.put('/api/demo')
}

async function access(url: string) {
  const { key: admin } = await clientWith(url).post('/api/keys', { name: 'admin-1', role: 'admin' })
  const api = clientWith(url, bearer(admin))
  const { key: viewer } = await api.post('/api/keys', { name: 'viewer-1', role: 'viewer' })
  const { key: ingest } = await api.post('/api/keys', { name: 'sender-1', role: 'ingest', project: 'shop' })
  const headers = { 'content-type': 'application/json' }
  const signedIn = await fetch(`${url}/api/sign-in`, { method: 'POST', headers, body: JSON.stringify({ key: viewer }) })
  return { admin, viewer, ingest, cookie: signedIn.headers.get('set-cookie').split(';')[0] }
}

async function rules(api) {
  await api.remove('/api/rules/endless')
  await api.put('/api/rules/says-none', {
    title: 'The answer is a bare "None."',
    severity: 'low',
    sql: `SELECT ${COLUMNS}, output AS message FROM turns WHERE output = 'None.'`,
  })
  await api.put('/api/rules/broken', {
    sql: `SELECT ${COLUMNS}, output::INTEGER AS message FROM turns WHERE output = 'Late.'`,
  })
  await api.put('/api/rules/tool-loop/tunings', { tunings: [{ tool: 'poll', options: { enabled: false } }] })
}

async function traffic(api) {
  const who = (number: number) => ({ session: `session-${number}`, userId: `customer-${number}` })
  await api.ingest(request([...loopTurn(1, who(1)), ...refundTurn(2, who(1)), ...refundTurn(3, who(2))]))
  await api.ingest(request(refundTurn(4, { issued: true, ...who(3) })))
  await api.ingest(request(agentTurn([say('Late.', { modelMs: 226_900 })], { trace: 5, start: 50_000 })))
  // Its finding comes only with its later spans.
  const late = loopTurn(6, who(3))
  for (const spans of [late.slice(0, 2), late.slice(2)]) await api.ingest(request(spans))
  const calls = conversation([['Any boots?', ['search', { query: 'boots' }, 'Two pairs'], 'Two pairs.']], { first: 20 })
  await api.ingest(request(calls, { 'service.name': 'lone-calls' }))
  for (const body of claudeCode([['Say hello.', [say('Hello.')]]], { content: true })) await api.ingest(body)
}

/** Its project gets no more traffic, so that no later version has anything to tell this target. */
async function alert(api, target) {
  await api.put('/api/alerts/targets/hook', { type: 'webhook', ...target, project: 'alerted', events: ['new'] })
  await api.ingest(request(loopTurn(30, { start: Date.now() - T0 - 5000 }), { 'service.name': 'alerted' }))
  await until('the alerts', async () => {
    const { deliveries } = await api.get('/api/alerts')
    return deliveries.length > 0 && deliveries.every(({ state }) => state === 'sent')
  })
}

async function decisions(api) {
  const [loop, slow] = [await issueWhere(api, "rule = 'tool-loop'"), await issueWhere(api, "rule = 'slow-turn'")]
  await api.put(`/api/issues/${loop}/state`, { state: 'resolved', reason: 'The search now says when to stop.' })
  await api.put(`/api/issues/${slow}/state`, { state: 'muted', reason: 'It is a batch job.' })
  const [{ finding_id }] = await api.sql(`FROM findings WHERE issue_id = '${loop}' AND turn_id = '${LOOP}'`)
  await api.put(`/api/findings/${finding_id}/mark`, { mark: 'right' })
}

async function investigation(api) {
  const run = async (asked) =>
    finished(api, `/api/investigator/runs/${(await api.post('/api/investigator/runs', asked)).run.runId}`)
  await api.post('/api/watches', { text: 'The agent claims a refund that it did not issue', project: 'shop' })
  await run({ project: 'shop' })
  await run({ issueId: await issueWhere(api, 'sampled'), task: 'draft' })
  await api.put('/api/investigator', { enabled: true, everyMinutes: 10_080, turnsPerRun: 0 })
  const { nextRunAt } = await until('a round', async () => {
    const [status, { runs }] = [await api.get('/api/investigator'), await api.get('/api/investigator/runs')]
    return status.nextRunAt > Date.now() + 60_000 && runs.every(({ endedAt }) => endedAt) && status
  })
  await api.put('/api/investigator', { enabled: false })
  return nextRunAt
}

async function chat(api) {
  const { chatId } = await api.post('/api/chats', { question: 'I look after shop. What does it sell?' })
  const { traceId } = await until('the answer', async () => {
    const { chat, events } = await api.get(`/api/chats/${chatId}`)
    return !chat.running && events.find((event) => event.traceId)
  })
  await api.put(`/api/chats/${chatId}/labels/${traceId}`, { good: true, note: 'Set by a script.' })
  await until('the notes', async () => (await api.get('/api/memory')).text)
  await api.put('/api/memory', { instructions: 'Keep only which projects they look after.' })
}

async function evals(api) {
  const task = async (path, body) => finished(api, `/api/tasks/${(await api.post(path, body)).taskId}`)
  for (const text of ['You run a shop.', 'You run a shop. Search once.'])
    await api.post('/api/prompts/support/versions', { text })
  await api.post('/api/prompts/support/use', { version: 2 })
  const { text } = await api.get('/api/prompts/memory/text')
  await api.post('/api/prompts/memory/versions', { text: `${text}\nBe brief.` })

  await api.post('/api/datasets/loops/cases', { turnId: LOOP })
  await task('/api/datasets/loops/synthesise', { each: 1 })
  await api.put(`/api/datasets/loops/collecting/${await issueWhere(api, "rule = 'tool-loop'")}`)

  await api.post('/api/evaluators', { name: 'dropped', check: { type: 'text', omits: 'sorry' } })
  await api.remove('/api/evaluators/dropped')
  await api.post('/api/evaluators', { name: 'answers', check: { type: 'judge', rubric: 'It answers.' } })
  await api.post('/api/evaluators/answers/versions', { check: { type: 'judge', rubric: 'It answers the question.' } })
  await task('/api/evaluators/answers/score', { turns: 'sample', count: 3, project: 'shop' })
  const { turns } = await api.post('/api/evaluators/answers/queue', { project: 'shop' })
  await api.put(`/api/evaluators/answers/labels/${turns[0].turnId}`, { good: false, note: 'Set by a script.' })

  await finished(api, `/api/replays/${(await api.post('/api/replays', { turnId: LOOP })).replayId}`)
  const variants = [{}, { prompt: { name: 'support', version: 2 } }]
  const { experimentId } = await api.post('/api/experiments', { dataset: 'loops', variants, evaluators: ['answers'] })
  await finished(api, `/api/experiments/${experimentId}`)
}

/** The budget ends in the middle of a job, which keeps its log, and both the investigator and the judges pause. */
async function outOfBudget(api, model) {
  model.play(everyRole({ explain: () => api.put('/api/investigator', { dailyTokens: 1 }).then(() => undefined) }))
  const { run } = await api.post('/api/investigator/runs', { issueId: await issueWhere(api, "rule = 'tool-loop'") })
  await finished(api, `/api/investigator/runs/${run.runId}`, 'waiting')
  await api.put('/api/evaluators/answers/live', { project: 'shop', share: 1 })
  await api.ingest(request(agentTurn([say('Hello.')], { trace: 31, start: Date.now() - T0 })))
  await until('the judges to pause', async () => (await api.get('/api/evaluators/answers')).pause)
}

/** Gives what a test needs to use the folder, and what `read` made of the server just before it stopped. */
export async function fill(data: string, { model, target, read }) {
  model.play(everyRole())
  const first = await serve(data, model.env, CONFIG)
  await beforeRestart(clientWith(first.url)).finally(first.close)

  const server = await serve(data, model.env, CONFIG)
  try {
    const secrets = await access(server.url)
    const api = clientWith(server.url, bearer(secrets.admin))
    await rules(api)
    await traffic(api)
    await alert(api, target)
    await decisions(api)
    const nextRunAt = await investigation(api)
    await chat(api)
    await evals(api)
    await outOfBudget(api, model)
    await api.settle()
    return { writtenAt: Date.now(), secrets, target, nextRunAt, ...(await read(api)) }
  } finally {
    await server.close()
  }
}
