import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, T0, times, traceIdOf } from '../support/traces.ts'

const MINUTE = 60_000
const SECRET = 'dummy-secret'
const looping = (tool = 'search', result = '[]') => [...times(4, () => call(tool, {}, result)), say('Nothing.')]

let folder
let receiver
let received
let status
let whileSending
let server
let nextTrace = 1

beforeEach(async () => {
  folder = scratchFolder()
  received = []
  status = 200
  whileSending = undefined
  receiver = createServer(async (incoming, response) => {
    received.push({ path: incoming.url, headers: incoming.headers, body: await text(incoming), status })
    await whileSending?.()
    response.writeHead(status).end()
  })
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
})
afterEach(async () => {
  await server.close()
  receiver.close()
  folder.remove()
})

async function start(...targets) {
  const url = `http://127.0.0.1:${receiver.address().port}`
  const alerts = (targets.length > 0 ? targets : [{}]).map(({ type = 'webhook', path = '/hook', ...rest }) => ({
    type,
    name: path,
    url: url + path,
    ...(type === 'webhook' && { secret: SECRET }),
    ...rest,
  }))
  server = await startTestServer({ data: folder.path, config: { alerts } })
}
const turn = (steps, minutesAgo = 0, options = {}) =>
  agentTurn(steps, { trace: nextTrace++, start: Date.now() - T0 - minutesAgo * MINUTE, ...options })
const send = (...turns) => server.send(request(turns.flat()))
const importing = async (...turns) => {
  await server.request('POST', '/api/import', request(turns.flat()))
  await server.settle()
}
/** The alerts that were taken, once nothing is left in the queue. */
async function delivered() {
  const isDone = async () => (await server.get('/api/alerts')).deliveries.every((delivery) => delivery.state === 'sent')
  await vi.waitUntil(isDone, { timeout: 30_000 })
  return received.filter((one) => one.status === 200).map((one) => JSON.parse(one.body))
}
const events = async () => (await delivered()).map((alert) => alert.event)
const setState = async (state, since?) => {
  const [{ issueId }] = (await server.get('/api/issues?state=all')).issues
  await server.request('PUT', `/api/issues/${issueId}/state`, { state, since })
}

test('a new issue is one signed alert, however many findings follow', async () => {
  await start()
  await send(turn(looping()), turn(looping()))
  await send(turn(looping()))
  const [{ issue_id: issueId }] = await server.sql('SELECT issue_id FROM issues')
  expect(await delivered()).toMatchObject([
    { event: 'new', project: 'shop', rule: 'tool-loop', issueId, url: `${server.url}/issues/${issueId}` },
  ])
  const [{ headers, body }] = received
  const signature = createHmac('sha256', SECRET).update(`${headers['x-tracehound-timestamp']}.${body}`).digest('hex')
  expect(headers['x-tracehound-signature']).toBe(`sha256=${signature}`)
  expect(JSON.stringify(await server.get('/api/alerts'))).not.toMatch(/dummy-secret|127\.0\.0\.1/)
})

test('a running loop is told once, before its turn ends', async () => {
  await start()
  const spans = turn(looping())
  await send(spans.slice(0, 6))
  expect(await delivered()).toMatchObject([{ event: 'loop', url: `${server.url}/turns/${traceIdOf(nextTrace - 1)}` }])
  await send(spans.slice(6, 8), turn(looping(), 0, { root: false }))
  expect(await events()).toEqual(['loop'])
  await send(spans.slice(8))
  expect(await events()).toEqual(['loop', 'new'])
})

test('imports and rescans send nothing', async () => {
  await start()
  await importing(turn(looping(), 0, { root: false }))
  await send(turn([call('lookup', {}, 'ok', { ms: 5000 }), say('Here.')]), turn([say('Hi.')], 0, { root: false }))
  await server.request('PUT', '/api/rules/slow-step/tunings', { tunings: [{ options: { limitSeconds: 1 } }] })
  await server.settle()
  expect([await server.sql('SELECT count(*) AS n FROM issues'), await events()]).toEqual([[{ n: 2 }], []])
})

test('each regression is told once, and a muted issue never', async () => {
  await start()
  await importing(turn(looping(), 30))
  await setState('resolved', new Date(Date.now() - 10 * MINUTE).toISOString())
  await send(turn(looping(), 20))
  expect(await events()).toEqual([])
  await send(turn(looping(), 5))
  await send(turn(looping(), 4))
  await setState('resolved', new Date(Date.now() - 3 * MINUTE).toISOString())
  await send(turn(looping(), 2))
  await setState('muted')
  await send(turn(looping(), 0, { root: false }))
  expect(await events()).toEqual(['regressed', 'regressed'])
})

test('a spike is a rise of the rate, and not of the traffic', async () => {
  await start()
  const traffic = (count, every, minutesAgo) =>
    times(count, (i) => [turn(i % every ? [say('Hi.')] : looping(), minutesAgo(i))])
  await importing(...traffic(200, 20, (i) => 90 + i * 10))
  await send(...traffic(120, 20, () => 5))
  expect(await events()).toEqual([])
  await send(...traffic(25, 1, () => 1))
  await send(...traffic(5, 1, () => 1))
  expect(await delivered()).toMatchObject([
    {
      event: 'spike',
      message: 'It struck 31 of 145 turns in the last hour, against 10 of 200 turns in the week before',
    },
  ])
})

test('an alert that is refused is tried again, also after a restart, under the same id', async () => {
  await start()
  status = 500
  await send(turn(looping()))
  await vi.waitUntil(async () => (await server.get('/api/alerts')).deliveries[0].error === 'it answered 500', {
    timeout: 30_000,
  })
  await server.close()
  status = 200
  await start()
  expect(await delivered()).toMatchObject([{ id: JSON.parse(received[0].body).id }])
})

test('a target gets only its project, severities and events', async () => {
  await start(
    { path: '/other', project: 'other' },
    { path: '/high', minSeverity: 'high' },
    { path: '/loops', events: ['loop'] },
    { path: '/all', minSeverity: 'low' },
    { path: '/default' },
  )
  await send(turn(looping()), turn([...times(2, () => call('get_order', {}, 'x')), say('Here.')]))
  await delivered()
  expect(received.map((one) => one.path).sort()).toEqual(['/all', '/all', '/default'])
})

test('an issue that gets worse is new to the targets that ignored it, and to no others', async () => {
  await start({ path: '/all', minSeverity: 'low' }, { path: '/default' })
  const refused = say('', { modelError: '500 Internal Server Error' })
  await importing(turn([refused, say('Hello.')]))
  await send(turn([refused]))
  await send(turn([refused]))
  await delivered()
  expect(received.map((one) => one.path)).toEqual(['/default'])
})

test('a flood of new issues ends in one alert that says so', async () => {
  await start()
  await send(...times(30, (i) => [turn(looping(`tool_${i}`))]))
  expect((await events()).sort()).toEqual(['more', ...Array(20).fill('new')])
})

test('in Slack, text from a trace can mention nobody and link nowhere', async () => {
  await start({ type: 'slack' })
  await send(turn(looping('<!channel>', '<http://127.0.0.1/x|click> & *bold*')))
  const [message] = await delivered()
  expect(message).toMatchObject({
    text: 'New issue: &lt;!channel&gt; is called over and over with no progress',
    mrkdwn: false,
  })
  expect(message.blocks[1].text).toMatchObject({
    type: 'plain_text',
    text: expect.stringContaining('&lt;http://127.0.0.1/x|click&gt; &amp; *bold*'),
  })
  expect(received[0].body.match(/<[^>]*>/g)).toEqual([
    expect.stringMatching(/^<http:\/\/127\.0\.0\.1:\d+\/issues\/\w+\|Open in Tracehound>$/),
  ])
})

test('a test alert reports on each target', async () => {
  await start()
  status = 404
  expect((await server.request('POST', '/api/alerts/test')).body).toEqual([
    { target: '/hook', error: 'it answered 404' },
  ])
})

test('an alert is dropped if its issue is gone before it is sent', async () => {
  await start()
  status = 500
  const spans = turn([call('export', {}, 'ok', { ms: 70_000 }), say('Here.')])
  await send(spans.slice(-1))
  await send(spans)
  status = 200
  expect((await delivered()).map((alert) => alert.title).sort()).toEqual([
    'The tool export is slow',
    'Turns of helper are slow, with most of the time in the tool export',
  ])
})

test('an alert that is deleted while it is being sent stays deleted', async () => {
  await start()
  whileSending = async () => {
    whileSending = undefined
    await server.request('POST', '/api/deletions', { kind: 'project', id: 'shop', compact: false })
    await server.send(request(turn(looping()), { 'service.name': 'other' }))
  }
  await send(turn(looping()))
  // A target has one delivery under way, so the first is over once the second arrives.
  await vi.waitUntil(() => received.length === 2, { timeout: 30_000 })
  expect((await server.get('/api/alerts')).deliveries.map(({ alert }) => alert.project)).toEqual(['other'])
})

const putTarget = (name, change) => server.request('PUT', `/api/alerts/targets/${encodeURIComponent(name)}`, change)
const addressOf = (path) => `http://127.0.0.1:${receiver.address().port}${path}`

test('a saved target gets alerts, outlives a restart, and never gives its url or secret back', async () => {
  server = await startTestServer({ data: folder.path })
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the config file would fill this in, and the API must not
  const secret = 'dummy-${HOME}'
  await putTarget('값/pager', { type: 'webhook', url: addressOf('/saved'), secret, minSeverity: 'high' })
  const changed = await putTarget('값/pager', { type: 'webhook', minSeverity: 'low' })
  expect(changed.body.targets).toMatchObject([{ name: '값/pager', source: 'saved', minSeverity: 'low' }])
  await server.close()
  server = await startTestServer({ data: folder.path })
  await send(turn(looping()))
  expect(await events()).toEqual(['new'])
  const { path, headers, body } = received[0]
  const signature = createHmac('sha256', secret).update(`${headers['x-tracehound-timestamp']}.${body}`).digest('hex')
  expect([path, headers['x-tracehound-signature']]).toEqual(['/saved', `sha256=${signature}`])
  expect(JSON.stringify([changed, await server.get('/api/alerts')])).not.toMatch(/dummy|127\.0\.0\.1/)
  expect(
    (await server.request('DELETE', `/api/alerts/targets/${encodeURIComponent('값/pager')}`)).body.targets,
  ).toEqual([])
})

test("a change to a target is checked, and the config file's targets stay as they are", async () => {
  await start()
  await putTarget('own', { type: 'webhook', url: addressOf('/own'), secret: SECRET })
  const refusal = async (name, change) => (await putTarget(name, change)).body.error
  expect(await refusal('own', { type: 'webhook', url: addressOf('/other') })).toBe('the secret is missing')
  expect(await refusal('own', { type: 'slack' })).toBe('the url is missing')
  for (const url of ['ftp://127.0.0.1/hook', 'no address']) {
    expect(await refusal('own', { type: 'slack', url })).toMatch(/^url: .*https:\/\/$/)
  }
  expect(await refusal('own', { type: 'slack', url: addressOf('/').replace('//', '//a:b@') })).toMatch(/password/)
  expect(await refusal('own', { type: 'webhook', events: [] })).toMatch(/^events: /)
  expect(await refusal('/hook', { type: 'slack', url: addressOf('/') })).toMatch(/config file/)
  expect((await server.request('DELETE', '/api/alerts/targets/%2Fhook')).status).toBe(409)
  expect((await server.request('POST', '/api/alerts/test?target=nobody')).status).toBe(404)
  await server.request('POST', '/api/alerts/test?target=own')
  expect(received.map(({ path }) => path)).toEqual(['/own'])
})

test('a change keeps what it leaves out, and a name is found however it is typed', async () => {
  server = await startTestServer()
  const filters = { project: 'shop', minSeverity: 'high', events: ['loop'] }
  const typed = ' café '.normalize('NFD')
  const change = async (body) => (await putTarget(typed, { type: 'slack', ...body })).body.targets
  await change({ url: addressOf('/one'), ...filters })
  expect(await change({ url: addressOf('/two') })).toMatchObject([{ name: 'café', ...filters }])
  expect(await change({ project: null })).toMatchObject([{ ...filters, project: null }])
  await server.request('POST', `/api/alerts/test?target=${encodeURIComponent(typed)}`)
  expect(received.map(({ path }) => path)).toEqual(['/two'])
  expect((await server.request('DELETE', `/api/alerts/targets/${encodeURIComponent(typed)}`)).body).toEqual({
    targets: [],
  })
})
