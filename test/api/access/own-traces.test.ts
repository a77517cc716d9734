import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { startModelServer } from '../../support/model-server.ts'
import { atOnce, finish, inTurn, sql, use } from '../../support/script.ts'
import { startTestServer } from '../../support/server.ts'
import { either } from '../../support/store.ts'
import { agentTurn, call, request, say, spanIdOf, times, traceIdOf } from '../../support/traces.ts'
import { holderOf, requestFor, routesOf, wireInMemory } from './support.ts'

const SECRET = 'zanzibar'
const PRIVATE = traceIdOf(0xa11ce)
const loop = (word, options) =>
  request(agentTurn([...times(7, () => call(`${word}_tool`, { word }, [word])), say(word)], options))
const LISTS = [
  'projects',
  'issues',
  'sessions?withOtherTraces=true',
  'session-values?key=tool',
  'coverage',
  'rule-scopes',
  'rules',
  'overview?from=2026-11-01&to=2026-12-31',
]

let [model, server, admin, owner, other, listsBefore, ids] = []
const listsOf = async (who) => {
  const all = await Promise.all(LISTS.map((path) => who.get(`/api/${path}`)))
  // All else is the same to the byte.
  return JSON.stringify(all, (key, value) => (['snapshot', 'rescan', 'impact'].includes(key) ? undefined : value))
}

/** A replay and an experiment, both ended. */
async function copiesOf(dataset, caseId, type) {
  const design = { dataset, variants: [{ target: { type } }], repeats: 1 }
  const { experimentId } = (await admin.send('POST', '/api/experiments', design)).body
  const { replayId } = (await admin.send('POST', '/api/replays', { dataset, caseId, target: { type } })).body
  for (const path of [`/api/experiments/${experimentId}`, `/api/replays/${replayId}`])
    await vi.waitUntil(async () => (await admin.get(path)).state === 'done', 30_000)
  return { experimentId, replayId }
}

beforeAll(async () => {
  model = await startModelServer('compatible', inTurn([finish('Nothing.')]))
  server = await startTestServer({ env: model.env })
  await server.send(loop('boots', { trace: 1, session: 'a' }), { 'x-tracehound-project': 'shop' })
  admin = await holderOf(server.url).make('admin', 'admin')
  owner = await admin.make('owner', 'viewer')
  other = await admin.make('other', 'viewer')
  listsBefore = await listsOf(other)

  const asOurs = holderOf(server.url, admin.key, { 'x-tracehound-project': 'tracehound' })
  await asOurs.send('POST', '/v1/traces', loop(SECRET, { trace: 0xa11ce, session: 'chat', userId: 'owner' }))
  await server.settle()
  const { findings, toolCalls } = await admin.get(`/api/turns/${PRIVATE}`)
  const [{ issueId, findingId }] = findings
  const judge = { name: 'kind', check: { type: 'judge', rubric: 'The answer is kind.' } }
  expect((await admin.send('POST', '/api/evaluators', judge)).status).toBe(200)
  await admin.send('PUT', `/api/evaluators/kind/labels/${PRIVATE}`, { good: false, note: SECRET })
  await admin.send('POST', '/api/watches', { text: `Talk of ${SECRET}`, project: 'tracehound' })
  await admin.send('POST', '/api/datasets/kind/cases', { turnId: PRIVATE })
  model.play(inTurn([finish(SECRET)], () => ({ text: SECRET })))
  const { runId } = (await admin.send('POST', '/api/investigator/runs', { issueId })).body.run
  await vi.waitUntil(async () => (await admin.get(`/api/investigator/runs/${runId}`)).state === 'done', 20_000)
  const [{ id: caseId }] = (await admin.get('/api/datasets/kind/cases')).cases
  const copies = await copiesOf('kind', caseId, 'model')
  const { chatId } = await owner.ask(`What of ${SECRET}?`)
  await owner.send('PUT', '/api/memory', { text: SECRET })
  await server.settle()
  const ofTurn = { traceId: PRIVATE, turnId: PRIVATE, spanId: spanIdOf(2), callId: toolCalls[0].callId }
  ids = {
    ...ofTurn,
    ...copies,
    caseId,
    issueId,
    findingId,
    runId,
    chatId,
    sessionId: 'chat',
    name: 'kind',
    ruleId: 'tool-loop',
  }
})
afterAll(async () => {
  await server.close()
  await model.close()
})

test("no route tells a viewer of another's chats, or of what was made from them", async () => {
  const wired = await wireInMemory()
  const reads = routesOf(wired.app).filter((route) => route.startsWith('GET /api/'))
  await wired.close()
  const queries = [
    '',
    'project=tracehound',
    `turn=${PRIVATE}`,
    'session=chat',
    'key=tool',
    'q=zanzi',
    'text=zanzi',
    'version=1',
    `caseId=${ids.caseId}`,
  ]
  async function telling(who) {
    const tried = reads.map(async (route) => {
      for (const query of queries)
        if ((await who.send('GET', `${requestFor(route, ids)[1]}?${query}`)).text.includes(SECRET)) return route
      return []
    })
    return (await Promise.all(tried)).flat()
  }
  expect(await telling(holderOf(server.url, other.key, { 'x-tracehound-user': 'owner' }))).toEqual([])
  const toAdmin = await telling(admin)
  expect(toAdmin.length).toBeGreaterThan(10)
  expect(toAdmin.filter((route) => /chats|memory/.test(route))).toEqual([])
  expect((await other.get(`/api/matches?turn=${PRIVATE}&q=${SECRET}`)).matches).toEqual([])
  // An answer that is kept for an admin must not be given again to a viewer.
  expect(await listsOf(admin)).not.toBe(listsBefore)
  expect(await listsOf(other)).toBe(listsBefore)
})

test('nor can they mark it, label it or draw it', async () => {
  const tried = await Promise.all([
    other.send('PUT', `/api/findings/${ids.findingId}/mark`, { mark: 'wrong' }),
    other.send('PUT', `/api/evaluators/kind/labels/${PRIVATE}`, { good: true }),
    other.send('POST', '/api/evaluators/kind/queue', { project: 'tracehound' }),
  ])
  expect(tried.map(({ status }) => status)).toEqual([404, 404, 403])
})

test("they mark and label the rest, under their key's name", async () => {
  const { findings } = await other.get(`/api/turns/${traceIdOf(1)}`)
  expect((await other.send('PUT', `/api/findings/${findings[0].findingId}/mark`, { mark: 'right' })).status).toBe(200)
  await other.send('PUT', `/api/evaluators/kind/labels/${traceIdOf(1)}`, { good: true })
  expect((await other.sql('SELECT author FROM labels')).body.rows).toEqual([['other']])
})

test('no view of SQL has it, under any name, and no error quotes it', async () => {
  for (const { name } of (await other.get('/api/sql/schema')).views)
    for (const view of either([name, `main.${name}`], [name]))
      expect((await other.sql(`SELECT count(*) FROM ${view} WHERE project <> 'shop'`)).body.rows).toEqual([[0]])
  for (const view of ['telemetry.main.turns', 'telemetry.turns', 'internal.turns'])
    expect((await other.sql(`SELECT * FROM ${view}`)).status).toBe(400)
  for (const [view, column] of [
    ['turns', 'output'],
    ['tool_calls', 'tool'],
    ['spans', 'name'],
    ['labels', 'note'],
  ]) {
    const probe = `SELECT 1 FROM ${view} WHERE (CASE WHEN ${column} LIKE '%${SECRET}%' THEN ${column} ELSE '0' END)::INT > 0`
    expect((await admin.sql(probe)).body.error).toContain(SECRET)
    expect((await other.sql(probe)).body.rows).toEqual([])
  }
  expect((await other.sql('SELECT nothing FROM turns')).body.error).toContain('no column `nothing`')

  const rule = { sql: 'SELECT turn_id, [span_id] AS span_ids, tool AS message, tool AS group_by FROM tool_calls' }
  expect((await admin.send('POST', '/api/rules/test', rule)).text).toContain(SECRET)
  expect((await other.send('POST', '/api/rules/test', rule)).body.issues).toEqual([
    { groupBy: ['boots_tool'], turns: 1 },
  ])
})

const readings = () => [
  ['run_sql', { sql: 'SELECT output FROM turns' }],
  ['turn_outline', { turn_id: PRIVATE }],
  ['read_span', { turn_id: PRIVATE, id: ids.callId }],
  ['issues', { issue_id: ids.issueId }],
  ['issues', { project: 'tracehound' }],
]

test('nor do the tools of MCP', async () => {
  for (const [name, given] of [...readings(), ['read_turn', { turn_id: PRIVATE }]]) {
    expect((await admin.tool(name, given)).text, name).toContain(SECRET)
    expect((await other.tool(name, given)).text, name).not.toContain(SECRET)
  }
  expect((await other.tool('run_sql', { sql: 'SELECT output FROM turns' })).text).toContain('boots')
})

test("nor the assistant's, with a skill or run again, and it can change nothing for them", async () => {
  const withSkill = [use('load_skill', { name: 'investigate-turn' }), use('read_turn', { turn_id: PRIVATE })]
  const mute = use('set_issue_state', { issue_id: ids.issueId, state: 'muted' })
  model.play(
    inTurn([atOnce(...readings().map(([name, given]) => use(name, given))), ...withSkill, mute, finish('No.')]),
  )
  const { chatId, events } = await other.ask('Show me all.')
  const results = events.filter(({ type }) => type === 'tool_done')
  expect(results.map(({ ok }) => ok).slice(0, 8)).toEqual([true, false, false, false, false, true, false, false])
  expect(results[7].text).toContain('there is no tool set_issue_state')
  expect(JSON.stringify(model.requests.filter(({ tools }) => tools.length > 0))).not.toContain(SECRET)
  const again = await other.send('POST', `/api/chats/${chatId}/reruns/${results[0].callId}`)
  expect([again.text.includes('boots'), again.text.includes(SECRET)]).toEqual([true, false])
})

test("nor the investigator's, while it writes about another project", async () => {
  model.play(inTurn([sql('SELECT output FROM turns'), finish('No.')]))
  const [{ issueId }] = (await other.get('/api/issues')).issues
  const { runId } = (await admin.send('POST', '/api/investigator/runs', { issueId })).body.run
  await vi.waitUntil(async () => (await other.get(`/api/investigator/runs/${runId}`)).state === 'done', 20_000)
  const results = model.requests.flatMap(({ parts }) => parts).filter(({ role }) => role === 'result')
  expect(results[0].text).toContain('boots')
  expect(JSON.stringify(results)).not.toContain(SECRET)
})

test('they read datasets, experiments and replays, unless our traces or the assistant had a part', async () => {
  model.play(inTurn([finish('No.')], () => ({ text: 'No.' })))
  await admin.send('POST', '/api/datasets/shop/cases', { turnId: traceIdOf(1) })
  const [{ id }] = (await other.get('/api/datasets/shop/cases')).cases
  const statusesOf = ({ experimentId, replayId }) =>
    Promise.all(
      [`experiments/${experimentId}/results`, `replays/${replayId}`, `turns/${replayId}`].map(
        async (path) => (await other.send('GET', `/api/${path}`)).status,
      ),
    )
  expect(await statusesOf(await copiesOf('shop', id, 'model'))).toEqual([200, 200, 200])
  expect(await statusesOf(await copiesOf('shop', id, 'assistant'))).toEqual([403, 403, 404])
  expect(await statusesOf(ids)).toEqual([403, 403, 404])
  expect((await other.get('/api/datasets')).datasets.map(({ name }) => name)).toEqual(['shop'])
})

test('their own turns they can open, and ask about', async () => {
  for (const path of [
    `turns/${PRIVATE}`,
    `turns/${PRIVATE}/tool-calls/${ids.callId}`,
    `traces/${PRIVATE}/spans/${ids.spanId}/content`,
    'sessions/chat?project=tracehound',
  ])
    expect((await owner.send('GET', `/api/${path}`)).text, path).toMatch(/zanzibar|"sessionId":"chat"/)

  model.play(inTurn([finish('Hello.')]))
  const { chatId, traceId } = await owner.ask('Hello?')
  const answer = `See [that answer](/turns/${traceId}).`
  model.play(inTurn([use('turn_outline', { turn_id: traceId }), finish(answer)]))
  const { ended, events } = await owner.ask('Why did you take so long?', chatId)
  expect(events.find(({ tool }) => tool === 'turn_outline')).toMatchObject({ ok: true })
  expect(ended).toMatchObject({ ended: 'finished', answer })
  expect((await owner.send('PUT', `/api/chats/${chatId}/labels/${traceId}`, { good: true })).body.labels).toHaveLength(
    1,
  )
  expect((await other.send('GET', `/api/turns/${traceId}`)).status).toBe(404)
})

test('all that holds after the databases are written anew', async () => {
  expect((await admin.send('POST', '/api/compact')).status).toBe(200)
  expect((await other.sql('SELECT DISTINCT project FROM turns')).body.rows).toEqual([['shop']])
  expect((await other.get('/api/projects')).map(({ project }) => project)).toEqual(['shop'])
})
