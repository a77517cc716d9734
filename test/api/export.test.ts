import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { sendFiles } from '../../cli/commands/import.ts'
import { parseConfig } from '../../cli/config.ts'
import { readInputs } from '../../cli/inputs.ts'
import { createLog } from '../../cli/log.ts'
import { wire } from '../../cli/wiring.ts'
import { VIEWS } from '../../store/duckdb/views.ts'
import { readContent } from '../support/files.ts'
import { pathOf } from '../support/process.ts'
import { scratchFolder } from '../support/server.ts'
import { either, openTestStores } from '../support/store.ts'
import { agentTurn, request, say, span, T0, times, traceIdOf } from '../support/traces.ts'

const folder = scratchFolder()
const opened = []
afterAll(async () => {
  await Promise.all(opened.map((close) => close()))
  folder.remove()
})

async function open() {
  const { app, engine, telemetry, close } = await wire({
    stores: await openTestStores(),
    config: parseConfig({}),
    log: createLog(),
  })
  opened.push(close)
  const client = { name: 'memory', fetch: async (path, init) => app.request(path, init), settle: engine.drain, close }
  const post = (path, body, headers = {}) =>
    client.fetch(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    })
  return {
    ...client,
    post,
    append: telemetry.append,
    exported: async (query = '') => (await client.fetch(`/api/export${query}`)).text(),
    async sql(sql) {
      const answer = await (await post('/api/sql', { sql })).json()
      expect(answer).toMatchObject({ truncated: false })
      return answer.rows
    },
  }
}

async function copyOf(source) {
  const [copy, file] = [await open(), join(folder.path, `${opened.length}.jsonl`)]
  writeFileSync(file, await source.exported())
  await sendFiles(copy, [file])
  return copy
}

/** Each row as a hash, since payloads are longer than an answer may be. */
async function viewsOf(store) {
  const views = {}
  for (const view of Object.keys(VIEWS)) {
    // Impact fades with the clock.
    const rows = `SELECT * ${view === 'issues' ? `${either('EXCLUDE', 'EXCEPT')} (impact)` : ''} FROM ${view}`
    views[view] = await store.sql(
      `SELECT project, count(*), ${either("md5(string_agg(md5(r::VARCHAR), '' ORDER BY r::VARCHAR))", 'sum(sipHash64(toString(tuple(*))))')} FROM (${rows}) r GROUP BY 1 ORDER BY 1`,
    )
  }
  return views
}

const logs = (logRecords) => ({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] })
const log = (text) => ({ timeUnixNano: `${T0}000000`, body: { stringValue: text } })

test('every fixture, exported and imported, gives the same views', async () => {
  const warnings = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  const source = await open()
  // Not by an import, which encodes as an export does, and so would hide what that loses.
  await readInputs([pathOf('test/fixtures')], (spans) => source.append(spans.map((span) => ({ span, imported: true }))))
  const skipped = warnings.mock.calls.map(([text]) => text)
  warnings.mockRestore()
  expect(skipped.filter((text) => /damaged|\.(traces|logs)\./.test(text))).toEqual([])
  await source.post('/api/import?project=named', request(agentTurn([say('Hi.')], { trace: 901 })))
  await source.post('/api/import', logs([log('tick'), log('tick')]), { 'x-tracehound-project': 'in a header' })
  await source.settle()

  const copy = await copyOf(source)
  const views = await viewsOf(source)
  expect(await viewsOf(copy)).toEqual(views)
  expect(await source.sql('SELECT count(*) FROM turns')).toSatisfy(
    ([[turns]]) => turns > readdirSync(pathOf('test/fixtures/captures')).length,
  )
  expect(views.findings.length).toBeGreaterThan(0)
  expect(await copy.sql("SELECT trace_id, resource FROM logs WHERE project = 'in a header'")).toEqual([
    [null, '{}'],
    [null, '{}'],
  ])
  expect(await copy.sql("SELECT turn_id FROM turns WHERE project = 'named'")).toEqual([[traceIdOf(901)]])
}, 120_000)

test('log records of one moment keep their order and their number across requests, pages and lines', async () => {
  const texts = times(5000, (index) => (index % 2 ? 'tick' : String((index * 7919) % 5000)))
  const source = await open()
  await source.post('/api/import', logs(texts.map(log)))
  await source.settle()
  const lines = await (await copyOf(source)).exported()
  expect(lines.split('\n').length).toBeGreaterThan(3)
  expect((await readContent(lines)).spans.map((record) => record.log.body)).toEqual(texts)
})

describe('the choice of turns', () => {
  const DAY = 86_400_000
  let store
  beforeAll(async () => {
    store = await open()
    const turn = (trace, session, start) => agentTurn([say('Hi.')], { trace, session, start })
    const sent = request([...turn(1, 'a', 0), ...turn(2, 'a', DAY), span({ trace: 3, id: 1, start: 2 * DAY })])
    for (const body of [sent, sent]) await store.post('/api/import', body)
    await store.post('/api/import?project=other', request(turn(0xab, 'a', Date.now() - T0 - 1000)))
    await store.settle()
  })

  test.each([
    ['', [1, 1, 2, 2, 3, 0xab, 0xab]],
    ['?project=shop', [1, 1, 2, 2, 3]],
    ['?session=a&project=shop', [1, 1, 2, 2]],
    [`?turn=${traceIdOf(0xab).toUpperCase()}`, [0xab, 0xab]],
    ['?from=2026-12-02&to=2026-12-03&project=shop', [2, 2]],
    ['?last=5m&project=other', [0xab, 0xab]],
  ])('%s', async (query, traces) => {
    const { spans } = await readContent(await store.exported(query))
    expect(spans.map(({ traceId }) => traceId)).toEqual(traces.map(traceIdOf))
  })

  test.each([
    ['?session=b', 404],
    ['?from=yesterday', 400],
    ['?from=2026-12-03&to=2026-12-02', 400],
    ['?sesion=a', 400],
  ])('%s is answered with %i', async (query, status) => {
    expect((await store.fetch(`/api/export${query}`)).status).toBe(status)
  })
})
