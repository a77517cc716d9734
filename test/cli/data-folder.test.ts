import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { restore } from '../../cli/backup.ts'
import { DATABASES, openDataFolder } from '../../cli/data-folder.ts'
import { VIEWS } from '../../store/duckdb/views.ts'
import { datasetAt, loopTurn } from '../support/datasets.ts'
import { digestsOf, everythingIn, storedTextsOf } from '../support/folder.ts'
import { serveProcess, tracehound } from '../support/process.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { request, traceIdOf } from '../support/traces.ts'

let scratch
const at = (name) => join(scratch.path, name)
beforeEach(() => {
  scratch = scratchFolder()
})
afterEach(() => scratch.remove())

async function run(file, sql) {
  const instance = await DuckDBInstance.create(file)
  const connection = await instance.connect()
  const rows = (await connection.runAndReadAll(sql)).getRowObjectsJson()
  connection.closeSync()
  instance.closeSync()
  return rows
}

async function save(server, file) {
  const response = await fetch(`${server.url}/api/backup`, { method: 'POST' })
  writeFileSync(file, Buffer.from(await response.arrayBuffer()))
}

test.each(Object.values(DATABASES))('a folder whose %s is newer is refused, and no byte changes', async (newer) => {
  const { telemetry, workspace, openReplays } = await openDataFolder(scratch.path)
  for (const store of [telemetry, workspace, await openReplays()]) await store.close()
  for (const name of Object.values(DATABASES)) {
    const change = name === newer ? 'INSERT INTO internal.migrations VALUES (99)' : 'CREATE VIEW later AS SELECT 1'
    await run(at(name), `PRAGMA disable_checkpoint_on_shutdown; ${change}`)
  }
  writeFileSync(at('server-url'), 'left by a crash')
  const before = digestsOf(scratch.path)
  expect(before).toHaveProperty([`${newer}.wal`])
  await expect(openDataFolder(scratch.path)).rejects.toThrow(`is from a newer Tracehound: ${newer} has format 99`)
  expect(digestsOf(scratch.path)).toEqual(before)
})

test('a running server keeps its folder through backup, deletion and compaction, and a restore undoes them', async () => {
  const data = ['--data', at('data')]
  const server = await serveProcess(at('data'))
  await server.send(request([...loopTurn(1, { session: 'a' }), ...loopTurn(2, { session: 'b' })]))
  await server.request('POST', '/api/datasets', { name: 'loops' })
  await datasetAt(server, 'loops').add({ turnId: traceIdOf(1) })
  await server.request('PUT', '/api/memory', { text: 'Likes tables.' })
  const before = await everythingIn(server)

  expect(await tracehound(['backup', at('one.tar'), ...data])).toMatchObject({ code: 0, stderr: '' })
  const unasked = await tracehound(['delete', 'session', 'a', ...data])
  expect(unasked).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/1 {2}dataset cases/),
    stderr: expect.stringContaining('--yes'),
  })
  expect(await tracehound(['delete', 'session', 'a', '--yes', ...data])).toMatchObject({ code: 0, stderr: '' })
  await server.send(request(loopTurn(3, { session: 'c' })))
  expect(await server.sql('SELECT session_id FROM sessions ORDER BY 1')).toEqual([
    { session_id: 'b' },
    { session_id: 'c' },
  ])

  const inUse = `is in use by the server at ${server.url}`
  await expect(openDataFolder(at('data'))).rejects.toThrow(inUse)
  await expect(restore(at('one.tar'), at('data'), { force: true })).rejects.toThrow(inUse)
  await server.stop('SIGKILL')
  await expect(restore(at('one.tar'), at('data'), {})).rejects.toThrow('is not empty')
  await restore(at('one.tar'), at('data'), { force: true })

  const restored = await startTestServer({ data: at('data') })
  expect(await everythingIn(restored)).toEqual(before)
  expect(await datasetAt(restored, 'loops').cases()).toHaveLength(1)
  expect(await restored.get('/api/memory')).toMatchObject({ text: 'Likes tables.' })
  await restored.close()
})

test('backups and compactions under traffic lose nothing, and a damaged backup touches nothing', async () => {
  const server = await startTestServer()
  let [sent, isSending] = [0, true]
  const sending = (async () => {
    for (; isSending; sent++) expect((await server.post(request(loopTurn(sent + 1)))).status).toBe(200)
  })()
  await vi.waitUntil(() => sent > 3, { timeout: 20_000 })
  expect((await server.request('POST', '/api/compact')).status).toBe(200)
  const acknowledged = sent
  await save(server, at('whole.tar'))
  isSending = false
  await sending
  await server.settle()
  const counts =
    'SELECT count(*) AS turns, min(span_count) AS spans, (SELECT count(*) FROM findings) AS findings FROM turns'
  expect(await server.sql(counts)).toEqual([{ turns: sent, spans: 16, findings: sent }])
  await vi.waitUntil(() => !readdirSync(server.data).some((name) => name.startsWith('.')))
  await server.close()

  const whole = readFileSync(at('whole.tar'))
  const flipped = Buffer.from(whole)
  flipped[100_000] ^= 1
  mkdirSync(at('kept'))
  writeFileSync(at('kept/telemetry.duckdb'), 'precious')
  const before = digestsOf(at('kept'))
  for (const bytes of [flipped, whole.subarray(0, whole.length >> 1), Buffer.from('notes'), Buffer.alloc(0)]) {
    writeFileSync(at('bad.tar'), bytes)
    for (const folder of ['kept', 'absent'])
      await expect(restore(at('bad.tar'), at(folder), { force: true })).rejects.toThrow(
        'is not a whole Tracehound backup',
      )
  }
  expect([digestsOf(at('kept')), existsSync(at('absent'))]).toEqual([before, false])

  await restore(at('whole.tar'), at('new'), {})
  const restored = await startTestServer({ data: at('new') })
  await restored.settle()
  const [{ turns, ...rest }] = await restored.sql(counts)
  expect(turns).toBeGreaterThanOrEqual(acknowledged)
  expect(rest).toEqual({ spans: 16, findings: turns })
  await restored.close()
})

test("Parquet has each view's rows for the chosen turns, and SQL still reaches no file", async () => {
  const server = await startTestServer()
  await server.post(request(loopTurn(1)))
  await server.send(request(loopTurn(2), { 'service.name': 'other' }))
  const args = ['export', '--format', 'parquet', '--project', 'shop', '--from', '2026-01-01', '--server', server.url]
  expect((await tracehound([...args, '--output', at('out')])).code).toBe(0)
  for (const view of Object.keys(VIEWS)) {
    const rows = await run(':memory:', `FROM '${at(`out/${view}.parquet`)}'`)
    const expected = await server.sql(`FROM ${view} WHERE project = 'shop'`)
    expect(rows.map(Object.keys), view).toEqual(expected.map(Object.keys))
  }
  const tokens = `SELECT input_tokens::INT AS tokens, typeof(input_tokens) AS type FROM '${at('out/sessions.parquet')}'`
  expect(await run(':memory:', tokens)).toEqual([{ tokens: 800, type: 'BIGINT' }])

  for (const query of ['view=internal.spans', `view=turns&file=${at('chosen')}`])
    expect((await server.request('GET', `/api/export/parquet?${query}`)).status).toBe(400)
  const spill = join(server.data, 'telemetry.duckdb.tmp/a.csv')
  writeFileSync(spill, 'a\n1\n')
  for (const sql of [`FROM '${spill}'`, `FROM read_csv('${spill}')`, `COPY turns TO '${spill}'`])
    await expect(server.sql(sql)).rejects.toThrow()
  await server.close()
})

test('with no server, the command deletes in the folder itself', async () => {
  const server = await startTestServer({ data: scratch.path })
  await server.send(request(loopTurn(1, { userId: 'customer-12' })))
  await server.request('POST', '/api/datasets', { name: 'loops' })
  await datasetAt(server, 'loops').add({ turnId: traceIdOf(1) })
  await server.close()
  expect(await tracehound(['delete', 'user', 'customer-12', '-y', '--data', scratch.path])).toMatchObject({
    code: 0,
    stderr: '',
  })
  expect(await storedTextsOf(scratch.path)).not.toMatch(/customer-12|Do you have boots/)
})
