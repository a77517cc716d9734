import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { NO_IDENTITY_KEYS } from '../../collector/assembly/identity.ts'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { createJoiner } from '../../collector/joining/index.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { openDuckDB } from '../../store/duckdb/open.ts'
import { serveProcess } from '../support/process.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

const joiner = createJoiner(NO_IDENTITY_KEYS)

let folder
beforeEach(() => {
  folder = scratchFolder()
})
afterEach(() => folder.remove())

const looping = (trace, options = {}) =>
  request(agentTurn([...times(5, () => call('search', {}, '[]')), say('Nothing.')], { trace, ...options }))
const COUNTS = 'SELECT (SELECT count(*) FROM spans) AS spans, (SELECT count(*) FROM findings) AS findings'

async function afterRestart(sql, config = {}) {
  const server = await startTestServer({ data: folder.path, config })
  await server.settle()
  const rows = await server.sql(sql)
  await server.close()
  return rows
}

test('a killed server has lost no span that it acknowledged, and scans them all', async () => {
  const server = await serveProcess(folder.path)
  const statuses = await Promise.all(
    times(40, (index) => server.post(looping(index + 1)).then((response) => response.status)),
  )
  await server.stop('SIGKILL')
  expect(new Set(statuses)).toEqual(new Set([200]))
  expect(await afterRestart(COUNTS)).toEqual([{ spans: 40 * 12, findings: 40 }])
})

test('turns that were derived but not yet scanned are scanned after a restart, before newer ones', async () => {
  const telemetry = await openDuckDB(join(folder.path, 'telemetry.duckdb'))
  const append = (trace) =>
    telemetry.append(readRequest(looping(trace)).spans.map((span) => ({ span, imported: false })))
  const freshness = { recipe: 'same', quietBefore: 0 }
  await append(1)
  const batch = await telemetry.changes.next(freshness, joiner)
  await batch.saveTurns(batch.turns.map((changed) => assembleTurn(changed, () => null)))
  await append(2)
  expect(await telemetry.changes.pending(freshness)).toBe(2)
  expect((await telemetry.changes.next(freshness, joiner)).turns[0].spans[0].traceId).toBe(
    batch.turns[0].spans[0].traceId,
  )
  await telemetry.close()
  expect(await afterRestart(COUNTS)).toEqual([{ spans: 24, findings: 2 }])
})

test('spans sent after a restart are seen, though the last ones before it were dropped as copies', async () => {
  for (const traces of [[1, 1], [2]]) {
    const server = await startTestServer({ data: folder.path })
    for (const trace of traces) await server.send(looping(trace))
    await server.close()
  }
  expect(await afterRestart(COUNTS)).toEqual([{ spans: 24, findings: 2 }])
})

test('new prices and thresholds apply to what is stored', async () => {
  const server = await startTestServer({ data: folder.path })
  await server.send(looping(1))
  await server.close()
  const config = { prices: { 'claude-*': { input: 0, output: 0 } }, rules: { 'slow-turn': { limitSeconds: 0.1 } } }
  expect(
    await afterRestart("SELECT cost_usd FROM turns JOIN findings USING (turn_id) WHERE rule = 'slow-turn'", config),
  ).toEqual([{ cost_usd: 0 }])
})

test('spans that an earlier version did not understand get their kind', async () => {
  const telemetry = await openDuckDB(join(folder.path, 'telemetry.duckdb'))
  await telemetry.append(
    readRequest(looping(1)).spans.map((span) => ({ span: { ...span, kind: 'other' }, imported: false })),
  )
  await telemetry.close()
  expect(await afterRestart('SELECT list(DISTINCT kind ORDER BY kind) AS kinds FROM spans')).toEqual([
    { kinds: ['agent', 'model', 'tool'] },
  ])
})

test('a turn with no root is not pending while it waits, and closes once it has been quiet', async () => {
  const waiting = await startTestServer({ data: folder.path })
  await waiting.send(looping(1, { root: false }))
  expect(await waiting.sql('SELECT closed FROM turns')).toEqual([{ closed: false }])
  await waiting.close()
  const server = await startTestServer({ data: folder.path, config: { closeAfterSeconds: 1 } })
  await server.send(looping(2, { root: false }))
  await vi.waitFor(
    async () => expect(await server.sql('SELECT DISTINCT closed FROM turns')).toEqual([{ closed: true }]),
    { timeout: 30_000, interval: 200 },
  )
  await server.close()
})

test('steady traffic does not starve a rescan, and a span that arrives during one counts as traffic', async () => {
  const telemetry = await openDuckDB(join(folder.path, 'telemetry.duckdb'))
  const append = (trace) =>
    telemetry.append(readRequest(looping(trace)).spans.map((span) => ({ span, imported: false })))
  const scan = async (recipe) => {
    const batch = await telemetry.changes.next({ recipe, quietBefore: 0 }, joiner)
    await batch.saveTurns(batch.turns.map((changed) => assembleTurn(changed, () => null)))
    await batch.finish()
    return batch.turns.map(({ spans, live }) => [Number(spans[0].traceId), live])
  }
  await append(1)
  await append(2)
  await scan('old')
  await append(2)
  await append(3)
  expect([await scan('new'), await scan('new')]).toEqual([
    [
      [1, false],
      [2, true],
    ],
    [[3, true]],
  ])
  await telemetry.close()
})

test('a data folder from a newer version is refused', async () => {
  const path = join(folder.path, 'telemetry.duckdb')
  await (await openDuckDB(path)).close()
  const instance = await DuckDBInstance.create(path)
  const connection = await instance.connect()
  await connection.run('INSERT INTO internal.migrations VALUES (999)')
  connection.closeSync()
  instance.closeSync()
  await expect(openDuckDB(path)).rejects.toThrow(/format 999.*Upgrade/)
})

test('a turn larger than a batch comes out whole', async () => {
  const server = await startTestServer()
  const steps = times(3000, (index) => call('read', {}, String(index), { ms: 1 }))
  await server.send(request(agentTurn(steps, { content: false })))
  expect(await server.sql('SELECT span_count, tool_calls FROM turns')).toEqual([{ span_count: 6001, tool_calls: 3000 }])
  await server.close()
})
