import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runDemoAgent } from '../../cli/demo-agent.ts'
import { scratchFolder, startTestServer, type TestServer } from '../support/server.ts'

const WEEK = [{ project: 'demo-shop-agent', sessions: 320, turns: 568, spans: 3377 }]

const stored = (server: TestServer) =>
  server.sql(`
    SELECT project, count(DISTINCT session_id) AS sessions, count(*) AS turns, sum(span_count) AS spans
    FROM turns GROUP BY project`)
const until = (server: TestServer, reached) =>
  vi.waitUntil(async () => reached(await server.get('/api/demo')), { timeout: 100_000, interval: 25 })

test('the demo is stored once, through a restart half-way and further presses, and sends no alerts', async () => {
  const folder = scratchFolder()
  // The user's settings are not for the demo's process. This one would keep it from starting.
  vi.stubEnv('NODE_OPTIONS', '--no-such-option')
  const receiver = createServer((_, response) => response.end()).listen(0, '127.0.0.1')
  await once(receiver, 'listening')
  const config = { alerts: [{ type: 'slack', url: `http://127.0.0.1:${receiver.address().port}` }] }
  let server = await startTestServer({ data: folder.path, config })
  onTestFinished(async () => {
    vi.unstubAllEnvs()
    await server.close()
    receiver.close()
    folder.remove()
  })
  const press = async () => (await server.request('PUT', '/api/demo')).body.state
  const restart = async () => {
    await server.close()
    server = await startTestServer({ data: folder.path, config })
  }

  expect((await server.get('/api/demo')).state).toBe('absent')
  expect(await press()).toBe('sending')
  await until(server, ({ progress }) => progress)
  await restart()
  await server.settle()
  expect(await server.get('/api/demo')).toMatchObject({ state: 'failed', failure: expect.stringContaining('stopped') })
  expect((await stored(server))[0].turns).toBeLessThan(WEEK[0].turns)

  expect(await Promise.all([press(), press()])).toEqual(['sending', 'sending'])
  await until(server, ({ state }) => state === 'loaded')
  expect(await stored(server)).toEqual(WEEK)
  expect(await server.get('/api/alerts')).toMatchObject({ deliveries: [] })

  const [experiment, ...others] = (await server.get('/api/experiments')).experiments
  expect([experiment, others]).toMatchObject([{ state: 'done', cases: 24, done: 72, errors: 0 }, []])
  const { variants } = await server.get(`/api/experiments/${experiment.experimentId}/results`)
  expect(variants.slice(1).map(({ comparison: { cases } }) => [cases.fixed.length, cases.broken.length])).toEqual([
    [14, 10],
    [14, 0],
  ])

  await restart()
  expect(await press()).toBe('loaded')
  expect(await stored(server)).toEqual(WEEK)
}, 150_000)

test('an export that is refused fails with its cause', async () => {
  const server = await startTestServer()
  onTestFinished(server.close)
  const week = { url: `${server.url}/api/elsewhere`, endsAt: Date.now() }
  await expect(runDemoAgent(week, new AbortController().signal, () => {})).rejects.toThrow(/export to .* Not Found/)
})
