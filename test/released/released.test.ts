import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { extract } from 'tar'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { FORMATS } from '../../store/duckdb/formats.ts'
import { loopTurn } from '../support/datasets.ts'
import { startModelServer } from '../support/model-server.ts'
import { pathOf } from '../support/process.ts'
import { request, T0 } from '../support/traces.ts'
import { ask, lost } from './answers.ts'
import { everyRole } from './model.ts'
import { bearer, clientWith, serve, until } from './serve.ts'

const fixtures = readdirSync(pathOf('test/released')).flatMap((file) => /^(.+)\.tar\.gz$/.exec(file)?.[1] ?? [])

/** The clock is put back to when it was written, since sign-ins, pauses and sent alerts expire. */
async function open(name: string, config = {}) {
  const kept = JSON.parse(readFileSync(pathOf(`test/released/${name}.json`), 'utf8'))
  const data = mkdtempSync(join(tmpdir(), 'tracehound-'))
  await extract({ file: pathOf(`test/released/${name}.tar.gz`), cwd: data })
  vi.useFakeTimers({ toFake: ['Date'], now: kept.writtenAt, shouldAdvanceTime: true })
  const model = await startModelServer('compatible', everyRole())
  const server = await serve(data, model.env, config)
  onTestFinished(async () => {
    await server.close().finally(async () => {
      await model.close()
      vi.useRealTimers()
      rmSync(data, { recursive: true })
    })
  })
  const api = clientWith(server.url, bearer(kept.secrets.admin))
  await api.settle()
  return { kept, api, model, url: server.url }
}

async function lostRecords(api, records): Promise<string[]> {
  const losses = []
  for (const [question, then] of Object.entries(records)) losses.push(...lost(then, await ask(api, question), question))
  return losses
}

test("this version's formats have a fixture", () => {
  expect(fixtures).toContain(`telemetry-${FORMATS.telemetry}-workspace-${FORMATS.workspace}`)
})

test('a changed value or a missing item counts as lost, and an addition or another order does not', () => {
  const then = { rows: [{ id: 1 }, { id: 1 }, { id: 2, note: null }] }
  expect(lost(then, { more: 1, rows: [{ id: 2, note: null, tag: 'new' }, { id: 3 }, { id: 1 }, { id: 1 }] })).toEqual(
    [],
  )
  expect(lost(then, { rows: [{ id: 1 }, { id: 2, note: null }] })).toEqual(['.rows[1] is gone: {"id":1}'])
  expect(lost(then, { rows: [{ id: 1 }, { id: 1 }, { id: 2 }] })).toEqual(['.rows[2].note was null, and is undefined'])
  expect(lost(then, {})).toEqual(['.rows is gone'])
})

describe.each(fixtures)('the data folder %s', (name) => {
  test('opens with every record, view and page', async () => {
    const { kept, api } = await open(name)
    expect(await lostRecords(api, kept.records)).toEqual([])
    for (const [view, { columns }] of Object.entries(kept.views))
      expect(await api.sql(`SELECT ${columns.map((column) => `"${column}"`)} FROM ${view}`), view).not.toEqual([])
    for (const page of kept.pages) await api.get(page)
  })

  test('keeps its records when every turn is derived again', async () => {
    const { kept, api } = await open(name, { prices: { scripted: { input: 1_000_000, output: 0 } } })
    const unpriced = "FROM model_calls WHERE model = 'scripted' AND input_tokens > 0 AND cost_usd IS NULL"
    await until('the new price', async () => (await api.sql(unpriced)).length === 0)
    await api.settle()
    expect(await api.sql("FROM model_calls WHERE model = 'scripted' AND cost_usd > 0")).not.toEqual([])
    expect(await lostRecords(api, kept.records)).toEqual([])
  })

  test('lets in those whom it let in, and nobody else', async () => {
    const { kept, url } = await open(name)
    const { viewer, ingest, cookie } = kept.secrets
    await expect(clientWith(url).get('/api/issues')).rejects.toThrow(': 401')
    await expect(clientWith(url, bearer(ingest)).get('/api/issues')).rejects.toThrow(': 403')
    for (const headers of [bearer(viewer), { cookie }])
      expect(await clientWith(url, headers).get('/api/me')).toMatchObject({ name: 'viewer-1', role: 'viewer' })
  })

  test('carries on: its issue regresses, its chat is answered, and its waiting run ends', async () => {
    const { kept, api, model, url } = await open(name)
    const [{ issue_id }] = await api.sql("FROM issues WHERE state = 'resolved'")
    const again = request(loopTurn(40, { start: Date.now() - T0 }))
    await clientWith(url, bearer(kept.secrets.ingest)).post('/v1/traces', again)
    await until('the regression', async () => (await api.get(`/api/issues/${issue_id}`)).issue.state === 'regressed')

    const [{ chatId }] = kept.records['/api/chats'].chats
    await api.post(`/api/chats/${chatId}/questions`, { question: 'And what else?' })
    await until('the answer', async () => !(await api.get(`/api/chats/${chatId}`)).chat.running)
    expect(JSON.stringify(model.requests[0].body)).toMatch(/Looks after shop\..*What does it sell\?.*And what else\?/)

    const { runId } = kept.records['/api/investigator/runs'].runs.find(({ state }) => state === 'waiting')
    await api.put('/api/investigator', { enabled: true, dailyTokens: 1_000_000 })
    await until('the run', async () => (await api.get(`/api/investigator/runs/${runId}`)).state === 'done')
  })
})
