import { afterEach, expect, test, vi } from 'vitest'
import { askAt } from '../support/assistant.ts'
import { datasetAt, loopTurn } from '../support/datasets.ts'
import { resultsOf, startExperiment } from '../support/experiments.ts'
import { everythingIn, filesHolding, storedTextsOf } from '../support/folder.ts'
import { investigate, investigating, refundTurn } from '../support/investigator.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish, sql } from '../support/script.ts'
import { clientOf, startTestServer } from '../support/server.ts'
import { agentTurn, keyValues, request, say, span, T0, traceIdOf } from '../support/traces.ts'

const MARKER = 'zq7-marker-41'
const USER = 'customer-12'

let opened = []
afterEach(async () => {
  for (const one of opened.toReversed()) await one.close()
  opened = []
})
const keep = async (starting) => {
  opened.push(await starting)
  return opened.at(-1)
}

const erase = async (server, subject, path = '/api/deletions') => {
  const { status, body } = await server.request('POST', path, subject)
  expect(status, body.error).toBe(200)
  return { ...body, counts: Object.fromEntries(body.held.map(({ what, count }) => [what, count])) }
}

const looseLog = (attributes, project = 'shop') => ({
  resourceLogs: [
    {
      resource: { attributes: keyValues({ 'service.name': project }) },
      scopeLogs: [
        {
          logRecords: [
            { timeUnixNano: `${T0}000000`, body: { stringValue: MARKER }, attributes: keyValues(attributes) },
          ],
        },
      ],
    },
  ],
})

const OTHERS = request([
  ...loopTurn(1, { session: 'chat-70', userId: 'customer-123' }),
  ...agentTurn([say('Hello.')], { trace: 2, start: 50_000 }),
])

test.each([
  { kind: 'session', id: 'chat-7', project: 'shop' },
  { kind: 'user', id: USER, project: 'shop' },
  { kind: 'project', id: 'staging', project: 'staging' },
])('after deleting a $kind, all is as if it had never been sent', async ({ kind, id, project }) => {
  const [server, without] = [await keep(startTestServer()), await keep(startTestServer())]
  const theirs = [
    ...loopTurn(3, { session: 'chat-7', userId: USER, question: MARKER }),
    ...loopTurn(4, { session: 'chat-7', question: MARKER }),
    span({ trace: 5, id: 1, name: MARKER, attributes: { 'app.user_id': USER, 'app.sessionId': 'chat-7' } }),
  ]
  await server.post(request(theirs, { 'service.name': project }))
  await server.post(looseLog({ 'app.user.id': USER, 'app.session_id': 'chat-7' }, project), {}, '/v1/logs')
  for (const one of [server, without]) await one.send(OTHERS)
  const [{ finding_id }] = await server.sql(`SELECT finding_id FROM findings WHERE turn_id = '${traceIdOf(3)}'`)
  await server.request('PUT', `/api/findings/${finding_id}/mark`, { mark: 'right' })

  const before = await everythingIn(server)
  const preview = await erase(server, { kind, id }, '/api/deletions/preview')
  expect(preview).toMatchObject({ projects: [project], counts: { turns: 4, 'spans and log records': 34, findings: 2 } })
  expect(await everythingIn(server)).toEqual(before)

  expect((await erase(server, { kind, id, compact: false })).held).toEqual(preview.held)
  expect(await everythingIn(server)).toEqual(await everythingIn(without))
  expect(filesHolding(server.data, MARKER)).not.toEqual([])
  await server.request('POST', '/api/compact')
  for (const text of [MARKER, traceIdOf(3), finding_id]) expect(filesHolding(server.data, text)).toEqual([])

  for (const one of [server, without]) await one.send(request(loopTurn(6, { session: 'chat-7' })))
  expect(await everythingIn(server)).toEqual(await everythingIn(without))
})

test('a user is found by their id also where redaction has replaced it', async () => {
  const server = await keep(startTestServer())
  await server.send(request(loopTurn(1, { userId: 'ana@example.com' })))
  server.configure({ redact: { patterns: { email: '\\w+@example\\.com' } } })
  await server.send(
    request([...loopTurn(2, { userId: 'ana@example.com' }), ...loopTurn(3, { userId: 'bo@example.com' })]),
  )
  await erase(server, { kind: 'user', id: 'ana@example.com', compact: false })
  expect(await server.sql('SELECT turn_id, user_id FROM turns')).toEqual([
    { turn_id: traceIdOf(3), user_id: expect.stringContaining('[redacted:email:') },
  ])
})

test('a session is deleted in one project only, if that is asked', async () => {
  const server = await keep(startTestServer())
  await server.post(request(loopTurn(1, { session: 'a' })))
  await server.send(request(loopTurn(2, { session: 'a' }), { 'service.name': 'other' }))
  await erase(server, { kind: 'session', id: 'a', project: 'other', compact: false })
  expect(await server.sql('SELECT project FROM sessions')).toEqual([{ project: 'shop' }])
  for (const id of ['.*', '%', "'", '"', '\\'])
    expect((await erase(server, { kind: 'user', id }, '/api/deletions/preview')).held).toEqual([])
  for (const subject of [
    { kind: 'user', id: '' },
    { kind: 'project', id: 'shop', project: 'other' },
  ])
    expect((await server.request('POST', '/api/deletions', subject)).status).toBe(400)
})

test('a user goes from all that copied or quoted their turns, and the rest stays usable', async () => {
  const script = investigating({}, ({ tools, parts }) => {
    if (!tools.includes('finish')) return { text: tools.length > 0 ? `About ${parts[0].text}` : 'unchanged' }
    if (!tools.includes('run_sql')) return finish('It does.', { verdict: 'pass' })
    const asked = parts.map(({ text }) => text).join()
    return parts.at(-1).role === 'user' && asked.includes('Look')
      ? sql("SELECT turn_id, input FROM turns WHERE project = 'shop'")
      : finish('Done.')
  })
  const model = await keep(startModelServer('compatible', script))
  const server = await keep(startTestServer({ env: model.env }))
  const [theirs, anothers] = [traceIdOf(1), traceIdOf(2)]
  await server.send(
    request([
      ...refundTurn(1, { session: 's1', userId: USER, question: `I am ${MARKER}, and I want my money back.` }),
      ...refundTurn(2, { session: 's2', userId: 'customer-123' }),
    ]),
  )
  const dataset = datasetAt(server, 'refunds')
  await server.request('POST', '/api/datasets', { name: 'refunds' })
  for (const turnId of [theirs, anothers]) await dataset.add({ turnId })
  const kept = (await dataset.cases()).filter(({ source }) => source.turnId === anothers)
  const experimentId = await startExperiment(server, { dataset: 'refunds', variants: [{}], repeats: 2 })
  await resultsOf(server, experimentId)
  const { replayId } = (await server.request('POST', '/api/replays', { turnId: theirs })).body
  await vi.waitUntil(async () => (await server.get(`/api/replays/${replayId}`)).state === 'done', { timeout: 20_000 })
  await investigate(server)
  await askAt(server.url, `Hello from ${MARKER}`, { user: USER })
  await askAt(server.url, 'Look at the turns', { user: 'colleague' })
  const unrelated = await askAt(server.url, 'Hello', { user: 'colleague' })
  await clientOf(server.url, USER).request('PUT', '/api/memory', { text: MARKER })
  await server.request('POST', '/api/watches', { text: `Tell me when ${USER} complains` })
  expect(filesHolding(server.data, MARKER).map((name) => name.split(/[./]/)[0])).toEqual(
    expect.arrayContaining(['memory', 'replays', 'telemetry', 'workspace']),
  )

  const { counts, stillIn } = await erase(server, { kind: 'user', id: USER })
  expect(counts).toMatchObject({
    // With those of their chat.
    turns: 3,
    reports: 1,
    'chats of theirs': 1,
    'chats that quote it': 1,
    'memory files': 1,
    'investigator runs': 1,
    'rule drafts': 1,
    watches: 1,
    'experiment trials': 2,
    replays: 1,
    'dataset cases': 1,
    'traces of replays': 3,
  })
  expect(stillIn).toEqual([])
  for (const text of [MARKER, theirs]) {
    expect(filesHolding(server.data, text)).toEqual([])
    // The bytes of a compressed column would not show it.
    expect(await storedTextsOf(server.data)).not.toContain(text)
  }
  expect(await storedTextsOf(server.data)).toContain(anothers)

  expect([await dataset.cases('?version=1'), await dataset.cases()]).toEqual([[], kept])
  expect(await dataset.head()).toMatchObject({ version: 2, cases: 1 })
  const { experiment, cases } = await resultsOf(server, experimentId)
  expect(experiment).toMatchObject({ cases: 1, total: 2, done: 2 })
  expect(cases).toMatchObject([{ caseId: kept[0].id, variants: [{ outcomes: { length: 2 } }] }])
  const { chats } = await clientOf(server.url, 'colleague').get('/api/chats')
  expect(chats.map(({ chatId }) => chatId)).toEqual([unrelated.chatId])
  expect(
    await server.sql(`SELECT count(*) AS turns FROM turns WHERE session_id IN ('s2', '${unrelated.chatId}')`),
  ).toEqual([{ turns: 2 }])
})

test("a project's alerts and the states of its issues go with it", async () => {
  const receiver = await keep(startTestServer())
  const alerts = [{ name: 'hook', type: 'webhook', url: `${receiver.url}/nowhere`, secret: 'a secret for tests only' }]
  const server = await keep(startTestServer({ config: { alerts } }))
  await server.send(request(loopTurn(1), { 'service.name': MARKER }))
  await everythingIn(server)
  await server.get('/api/coverage')
  const [{ issue_id }] = await server.sql('SELECT issue_id FROM issues')
  expect(
    (await server.request('PUT', `/api/issues/${issue_id}/state`, { state: 'muted', reason: MARKER })).status,
  ).toBe(200)
  expect((await erase(server, { kind: 'project', id: MARKER })).counts.alerts).toBeGreaterThan(0)
  expect(filesHolding(server.data, MARKER)).toEqual([])
})
