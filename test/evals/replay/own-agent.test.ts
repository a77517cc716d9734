import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { answerIn } from '../../../evals/replay/own-agent.ts'
import { pathOf } from '../../support/process.ts'
import { agentTurn, call, request, say, times } from '../../support/traces.ts'
import { createAgent } from './agent.mjs'
import { called, caseOf, rulesIn, setUpReplays } from './support.ts'

const replaySettings = { spanWaitSeconds: 30 }
const setUp = setUpReplays({ replay: replaySettings }, { AGENT_TOKEN: 'dummy-token' })
const withSettings = (settings, work) => setUp.withConfig({ replay: { ...replaySettings, ...settings } }, work)
const received = []
let agent
let base

const ROUTES = {
  '/agent': (response, { body, headers }) => response.end(JSON.stringify({ output: agent.answer(body, headers) })),
  '/untraced': (response) => response.end('Plain words.'),
  '/alerts': (response) => response.end(),
  '/crash': (response) => response.writeHead(500).end('boom'),
  '/drop': (response) => response.destroy(),
  '/locked': (response) => response.writeHead(401).end(),
  '/moved': (response) => response.writeHead(307, { location: '/agent' }).end(),
  '/huge': (response) => response.end('x'.repeat(5 * 2 ** 20)),
  '/hang': () => undefined,
}
const http = createServer(async (incoming, response) => {
  const seen = { path: incoming.url, headers: incoming.headers, body: JSON.parse(await text(incoming)) }
  received.push(seen)
  ROUTES[seen.path](response, seen)
})

beforeAll(async () => {
  await once(http.listen(0, '127.0.0.1'), 'listening')
  base = `http://127.0.0.1:${http.address().port}`
  agent = createAgent(`${setUp.server.url}/v1/traces`)
})
afterAll(async () => {
  await agent.close()
  http.closeAllConnections()
  http.close()
})

const post = (path, options = {}, one = caseOf()) => setUp.replay(one, { type: 'http', url: base + path }, options)
const run = (command, options = {}, one = caseOf()) => setUp.replay(one, { type: 'command', command }, options)
const LOOP = { prompt: { name: '', text: 'Search 8 times.' } }

describe('by HTTP', () => {
  it('sends the conversation, and waits for the spans that come after the answer', async () => {
    const history = [
      { role: 'user', text: 'Hi' },
      called('who', { a: 1 }, 'Ann'),
      { role: 'assistant', text: 'Hello.' },
    ]
    const replay = await post('/agent', LOOP, caseOf({ history }))
    expect(replay).toMatchObject({ ended: 'answered', output: 'After 4 messages: Where is order 7?', toolCalls: 8 })
    expect(rulesIn(replay)).toEqual(['tool-loop'])
    expect(replay.steps.map(({ role }) => role)).toEqual([...times(8, () => 'tool'), 'assistant'])
    expect(replay).toMatchObject({ tokens: null, unchecked: { 'cost-outlier': 'The trace lacks token counts.' } })
    expect(received.at(-1).body.history).toMatchObject([
      { role: 'user', content: 'Hi' },
      { role: 'assistant', tool_calls: [{ function: { name: 'who', arguments: '{"a":1}' } }] },
      { role: 'tool', content: 'Ann' },
      { role: 'assistant', content: 'Hello.' },
    ])
    const { turn, spans } = await setUp.server.get(`/api/turns/${replay.traceId}`)
    expect(turn).toMatchObject({ project: 'shop', agent: 'helper' })
    expect(spans.filter(({ parentSpanId }) => parentSpanId === null)).toHaveLength(1)
  })

  it('knows nothing of the findings of an agent that sends no spans', async () => {
    const replay = await withSettings({ spanWaitSeconds: 0 }, () => post('/untraced'))
    expect(replay).toMatchObject({ ended: 'answered', output: 'Plain words.', findings: null, toolCalls: null })
  })

  it.each([
    ['/crash', 'unfinished', 'It answered 500: boom'],
    ['/drop', 'unfinished', 'It dropped the connection'],
    ['/huge', 'unfinished', 'over 4 MiB'],
    ['/locked', 'error', 'It answered 401'],
    ['/moved', 'error', 'no redirect is followed'],
  ])('takes %s as %s', async (path, ended, note) => {
    const replay = await withSettings({ spanWaitSeconds: 0 }, () => post(path))
    expect(replay).toMatchObject({ ended, note: expect.stringContaining(note) })
    expect(received.at(-1).path).toBe(path)
  })

  it('gives up at the time limit, and stops when it is cancelled', async () => {
    const late = await withSettings({ spanWaitSeconds: 0, timeoutSeconds: 0.5 }, () => post('/hang'))
    expect(late.note).toMatch(/had not answered after 500 ms|timed out/)
    const [stopper, before] = [new AbortController(), received.length]
    const cancelled = post('/hang', { signal: stopper.signal })
    await vi.waitUntil(() => received.length > before, 10_000)
    stopper.abort(new Error('cancelled'))
    await expect(cancelled).rejects.toThrow('cancelled')
  })

  it('sends a configured header to its own address alone', async () => {
    const headersOf = (name) => ({ authorization: `Bearer \${${name}}` })
    const agents = [
      { url: `${base}/untraced`, headers: headersOf('AGENT_TOKEN') },
      { url: `${base}/crash`, headers: headersOf('NOT_SET') },
    ]
    await withSettings({ spanWaitSeconds: 0, agents }, async () => {
      await post('/untraced')
      await post('/locked')
      expect((await post('/crash')).note).toContain('needs the environment variable NOT_SET')
    })
    expect(received.slice(-2).map(({ headers }) => headers.authorization)).toEqual(['Bearer dummy-token', undefined])
  })

  it.each([
    ['{"output":"Hi"}', 'Hi'],
    ['"Hi"', 'Hi'],
    ['{"choices":[{"message":{"role":"assistant","content":"Hi"}}]}', 'Hi'],
    ['{"messages":[{"role":"user","content":"Q"},{"role":"assistant","content":[{"type":"text","text":"Hi"}]}]}', 'Hi'],
    ['{"output":{"total":3}}', '{"total":3}'],
    ['{"total":3}\n', '{"total":3}'],
    ['42\r\n', '42'],
  ])('finds the answer in %j', (body, answer) => expect(answerIn(body)).toBe(answer))
})

describe('as a command', () => {
  it('gives it the case as input, whatever that holds, and joins its spans', async () => {
    const input = '"; exit 3; echo $(exit 4) é'
    const replay = await run(
      `"${process.execPath}" "${pathOf('test/evals/replay/agent.mjs')}"`,
      LOOP,
      caseOf({ input }),
    )
    expect(replay).toMatchObject({ ended: 'answered', output: `After 0 messages: ${input}`, toolCalls: 8 })
    expect(rulesIn(replay)).toEqual(['tool-loop'])
  })

  it.each([
    ['echo oops >&2; exit 3', 'unfinished', /exited with 3: oops/],
    ['./no-such-agent', 'error', /exited with 127/],
  ])('takes `%s` as %s', async (command, ended, note) => {
    const replay = await withSettings({ spanWaitSeconds: 0 }, () => run(command))
    expect(replay).toMatchObject({ ended, note: expect.stringMatching(note) })
  })

  it('ends it at the time limit, with what it started', async () => {
    const replay = await withSettings({ spanWaitSeconds: 0, timeoutSeconds: 0.2 }, () =>
      run('while :; do :; done & wait'),
    )
    expect(replay).toMatchObject({ ended: 'unfinished', note: 'It had not answered after 200 ms.' })
  })
})

it('stays out of all that is production, where the same loop gets in', async () => {
  const { server } = setUp
  const alerts = () => received.filter(({ path }) => path === '/alerts')
  const paths = ['projects', 'issues', 'sessions', 'overview?last=7d', 'investigator']
  const counts = `SELECT (SELECT count(*) FROM spans) + (SELECT count(*) FROM turns) + (SELECT count(*) FROM findings) AS n`
  const snapshot = async () => {
    const answers = await Promise.all(paths.map((path) => server.request('GET', `/api/${path}`)))
    expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200))
    const [projects, { issues }, { sessions }, { series }, investigator] = answers.map(({ body }) => body)
    return { projects, issues, sessions, investigator, series }
  }
  await setUp.withConfig(
    { alerts: [{ type: 'webhook', url: `${base}/alerts`, secret: 'a-dummy-secret-of-some-length' }] },
    async () => {
      const before = await snapshot()
      expect(rulesIn(await post('/agent', LOOP))).toEqual(['tool-loop'])
      expect(await snapshot()).toEqual(before)
      expect([before.projects, await server.sql(counts)]).toEqual([[], [{ n: 0 }]])
      expect((await server.request('POST', '/api/investigator/runs', {})).body.run).toBeNull()

      const live = agentTurn([...times(8, () => call('fetch', {}, [])), say('None.')])
      await server.send(request(live))
      await vi.waitUntil(() => alerts().length > 0, 20_000)
      expect(JSON.stringify(alerts().map(({ body }) => body))).not.toContain('search')
      expect((await snapshot()).issues).toHaveLength(1)
    },
  )
})
