import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { createHandles } from '../../api/mcp/handles.ts'
import { shopRequests } from '../agent/tools/shop.ts'
import { CLI, pathOf } from '../support/process.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'

const LARGE = { sql: "SELECT range AS n, 'row ' || range AS label FROM range(5000)" }

const server = await startTestServer()
afterAll(server.close)
for (const body of shopRequests()) await server.send(body)

async function connect(transport, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options)
  const errors = []
  await client.connect(transport)
  // A line on standard output that is not of the protocol would end up here.
  client.onerror = (error) => errors.push(error)
  onTestFinished(async () => {
    const seen = [...errors]
    await client.close()
    expect(seen).toEqual([])
  })
  async function call(name, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input })
    expect(content[0].text.length).toBeLessThanOrEqual(8000)
    const value = JSON.parse(content[0].text)
    return isError ? { isError, ...value } : value
  }
  return { client, call }
}

const overHttp = (options = {}) => connect(new StreamableHTTPClientTransport(new URL('/mcp', server.url)), options)
const overStdio = (...args) =>
  connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [pathOf(CLI), 'mcp', ...args],
      env: {},
    }),
  )

describe.each([
  ['HTTP', () => overHttp()],
  ['HTTP, in the revision of 2026', () => overHttp({ versionNegotiation: { mode: { pin: '2026-07-28' } } })],
  ['stdio, with --server', () => overStdio('--server', server.url)],
])('over %s', (_, open) => {
  it('leads from an issue to its span, and changes nothing', async () => {
    const { client, call } = await open()
    const { tools } = await client.listTools()
    expect(tools.map(({ name }) => name).join(' ')).toBe(
      'run_sql schema issues turn_outline read_span jq grep compare latency_breakdown read_turn rules test_rule ' +
        'prompts datasets read_replay evaluators read_experiment wait_for_task',
    )
    expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true)
    expect(client.getInstructions()).toContain("the user's code")

    const [{ issue_id }] = (await call('issues', { project: null })).by_impact
    const [{ turn_id, span_id }] = (await call('issues', { issue_id })).examples
    expect(await call('read_span', { turn_id, id: span_id })).toMatchObject({ tool: 'search', result: 'nothing found' })

    const { handle, preview } = await call('run_sql', LARGE)
    expect(handle).toMatch(/^r_[\w-]{22}$/)
    expect(preview.row_count).toBe(5000)
    expect(await call('jq', { handle, filter: '.rows[-1]' })).toEqual([4999, 'row 4999'])
    expect(await call('grep', { handle, pattern: 'row 4321' })).toMatchObject({ matches: [{ path: '.rows[4321][1]' }] })

    expect(await call('run_sql', { sql: 'SELECT latency FROM turns' })).toMatchObject({
      isError: true,
      hint: expect.stringContaining('duration_ms'),
    })
    expect(await call('run_sql', { query: 'x' })).toMatchObject({
      isError: true,
      hint: expect.stringContaining('"sql"'),
    })
    expect(await call('set_issue_state', { issue_id, state: 'muted' })).toMatchObject({ isError: true })
    expect(await server.sql('SELECT DISTINCT state FROM issues')).toEqual([{ state: 'open' }])
  })
})

describe('/mcp', () => {
  const post = async (headers, padding = '') => {
    const response = await fetch(`${server.url}/mcp`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }) + padding,
    })
    await response.text()
    return response.status
  }

  it.each([
    ['https://example.com', 403],
    ['http://localhost.example.com', 403],
    ['null', 403],
    ['http://localhost:6274', 403],
  ])('answers the Origin %s with %i', async (origin, status) => {
    expect(await post({ origin })).toBe(status)
  })

  it('limits the body', async () => {
    expect(await post({}, ' '.repeat(2 ** 20))).toBe(413)
  })
})

it('follows a data folder as servers come and go, and holds no lock between calls', async () => {
  const folder = scratchFolder()
  onTestFinished(folder.remove)
  const data = join(folder.path, 'data')
  const { client, call } = await overStdio('--data', data)
  const countTurns = async () => (await call('run_sql', { sql: 'SELECT count(*) FROM turns' })).rows[0][0]
  expect((await client.listTools()).tools.length).toBeGreaterThan(0)
  expect(await call('schema')).toMatchObject({ isError: true, error: expect.stringContaining('no Tracehound data') })

  for (const [index, body] of shopRequests().entries()) {
    const passing = await startTestServer({ data })
    await passing.send(body)
    const whileServed = await countTurns().finally(passing.close)
    expect([whileServed, ...(await Promise.all([countTurns(), countTurns()]))]).toEqual(Array(3).fill(30 * (index + 1)))
  }
  const { handle } = await call('run_sql', LARGE)
  expect(await call('jq', { handle, filter: '.rows | length' })).toBe(5000)
})

it('drops the handles that have gone unused for longest', () => {
  const handles = createHandles(10, 3)
  const kept = () => [...'abcde'].filter((handle) => handles.has(handle)).join('')
  for (const handle of 'abc') handles.set(handle, 'x')
  handles.get('a')
  handles.set('d', 'x')
  expect(kept()).toBe('acd')
  handles.set('e', 'x'.repeat(11))
  expect(kept()).toBe('e')
})
