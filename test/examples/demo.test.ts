import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { planWeek } from '../../examples/simulation/plan.ts'
import { seededRandom } from '../../examples/simulation/random.ts'
import { type SentWeek, sendWeek } from '../../examples/simulation/week.ts'
import { launch } from '../support/process.ts'
import { scratchFolder, startTestServer, type TestServer } from '../support/server.ts'

const HOUR = 3_600_000
const now = Date.now()
let server: TestServer
let sent: SentWeek

const turnsOf = (scenario) => sent.turns.filter((turn) => turn.scenario === scenario).map((turn) => turn.traceId)
const among = (ids) => `turn_id IN (${ids.map((id) => `'${id}'`).join(', ')})`
const statusesOf = (ids) => server.sql(`SELECT DISTINCT status FROM spans WHERE ${among(ids)}`)

beforeAll(async () => {
  server = await startTestServer()
  // Each of these would lose or move spans if the demo read it.
  vi.stubEnv('OTEL_SDK_DISABLED', 'true')
  vi.stubEnv('OTEL_TRACES_SAMPLER', 'always_off')
  vi.stubEnv('OTEL_BSP_MAX_QUEUE_SIZE', '1')
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-tracehound-project=elsewhere')
  sent = await sendWeek(server.url, now)
  vi.unstubAllEnvs()
  await server.settle()
})

afterAll(() => server.close())

describe("the demo's week", () => {
  it('is stored whole, and marked as a demo', async () => {
    expect(
      await server.sql(`
        SELECT project, resource->>'deployment.environment.name' AS environment, count(*) AS spans
        FROM spans GROUP BY ALL`),
    ).toEqual([{ project: 'demo-shop-agent', environment: 'demo', spans: sent.spans }])
    expect(
      await server.sql('SELECT count(*) AS sessions, sum(turns) AS turns, max(turns) AS most FROM sessions'),
    ).toEqual([{ sessions: sent.sessions, turns: sent.turns.length, most: 4 }])
  })

  it('begins a week ago and ends just before now', async () => {
    const [{ began, ended }] = await server.sql(
      'SELECT min(epoch_ms(start_time)) AS began, max(epoch_ms(start_time) + duration_ms) AS ended FROM spans',
    )
    expect((now - began) / HOUR).toBeCloseTo(7 * 24)
    expect(ended).toBeLessThan(now)
    expect(ended).toBeGreaterThan(now - HOUR)
  })

  it('has the same turns at any time of day', () => {
    const story = (end) => planWeek(end, seededRandom(1)).map(({ turns }) => turns.map(({ name }) => name))
    expect(story(now + 11.5 * HOUR)).toEqual(story(now))
  })

  it('gives every turn a user, a question, an answer and a cost', async () => {
    const complete = 'user_id IS NOT NULL AND input IS NOT NULL AND output IS NOT NULL AND cost_usd > 0'
    expect(await server.sql(`SELECT count(*) AS turns FROM turns WHERE ${complete}`)).toEqual([
      { turns: sent.turns.length },
    ])
  })

  it('has one turn of 43 identical calls, flagged as one loop though every span is OK', async () => {
    const ids = turnsOf('longLoop')
    expect(
      await server.sql('SELECT turn_id FROM tool_calls GROUP BY turn_id, tool, arguments HAVING count(*) = 43'),
    ).toEqual([{ turn_id: ids[0] }])
    expect(
      await server.sql(`SELECT len(span_ids) AS spans FROM findings WHERE rule = 'tool-loop' AND ${among(ids)}`),
    ).toEqual([{ spans: 43 }])
    expect(await statusesOf(ids)).toEqual([{ status: 'ok' }])
  })

  it('has one turn of 227 seconds, flagged as slow though every span is OK', async () => {
    const ids = turnsOf('longWait')
    expect(await server.sql('SELECT turn_id FROM turns WHERE duration_ms = 227000')).toEqual([{ turn_id: ids[0] }])
    expect(await server.sql(`SELECT message FROM findings WHERE rule = 'slow-turn' AND ${among(ids)}`)).toEqual([
      { message: expect.stringContaining('track_parcel') },
    ])
    expect(await statusesOf(ids)).toEqual([{ status: 'ok' }])
  })

  it('has search loops only in the new version', async () => {
    expect(
      await server.sql(`
        SELECT DISTINCT resource->>'service.version' AS version FROM spans JOIN findings USING (turn_id)
        WHERE rule = 'tool-loop' AND ${among(turnsOf('searchLoop'))}`),
    ).toEqual([{ version: '1.8.0' }])
  })

  it('raises no alarm on healthy turns', async () => {
    for (const lookalike of ['paging', 'retryThatWorks', 'parallelCalls', 'shortPoll', 'admittedFailure']) {
      expect(turnsOf(lookalike), lookalike).not.toEqual([])
    }
    const healthy = sent.turns.filter((turn) => turn.healthy).map((turn) => turn.traceId)
    expect(
      await server.sql(`SELECT rule, message FROM findings WHERE severity <> 'low' AND ${among(healthy)}`),
    ).toEqual([])
  })
})

describe("the demo's commands", () => {
  it('say that the port is busy, without a stack trace', async () => {
    const folder = scratchFolder()
    const args = ['--port', new URL(server.url).port, '--grpc-port', '0', '--data', folder.path]
    const { code, stderr } = await launch('examples/demo.ts', args).ended
    folder.remove()
    expect(code).toBe(2)
    expect(stderr).toMatch(/^Cannot listen on .* the port is in use/m)
    expect(stderr).not.toMatch(/^\s+at /m)
  })
})
