import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { datasetAt, issueOf, loopTurn } from '../support/datasets.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, request, say, traceIdOf } from '../support/traces.ts'

const folder = scratchFolder()
let server
beforeAll(async () => {
  server = await startTestServer({ data: folder.path })
})
afterAll(async () => {
  await server.close()
  folder.remove()
})

const loops = () => datasetAt(server, 'loops')
const send = (...turns) => server.send(request(turns.flat()))
const idsIn = async (dataset) => (await dataset.cases()).map(({ id }) => Number.parseInt(id, 16))
const untilItHas = (ids, dataset = loops()) => expect.poll(() => idsIn(dataset), { timeout: 20_000 }).toEqual(ids)

test("a dataset collects an issue's new turns across a restart, up to its cap, until it is stopped", async () => {
  const running = loopTurn(2)
  const root = running.pop()
  await send(loopTurn(1), running)
  const issueId = await issueOf(server, 'shop')
  expect(await loops().add({ issueId })).toMatchObject({ added: 1, skipped: [{ turnId: traceIdOf(2) }] })
  await loops().send('PUT', `/collecting/${issueId}`, { max: 3 })
  await send([root], loopTurn(3), agentTurn([say('Hello.')], { trace: 4, start: 40_000 }))
  await untilItHas([1, 2, 3])
  await loops().send('POST', '/remove', { ids: [traceIdOf(3)] })

  await server.close()
  server = await startTestServer({ data: folder.path })
  await send(loopTurn(5), loopTurn(6))
  await untilItHas([1, 2, 5])
  await expect.poll(async () => (await loops().head()).collecting).toMatchObject([{ added: 3, max: 3, problem: null }])
  await loops().send('PUT', `/collecting/${issueId}`, { max: 10 })
  await untilItHas([1, 2, 5, 6])

  // A second dataset shows when the next turn has been looked at.
  await loops().send('DELETE', `/collecting/${issueId}`)
  await server.request('POST', '/api/datasets', { name: 'witness' })
  const witness = datasetAt(server, 'witness')
  await witness.send('PUT', `/collecting/${issueId}`, {})
  await send(loopTurn(7))
  await untilItHas([7], witness)
  expect(await idsIn(loops())).toEqual([1, 2, 5, 6])
})

test('cases outlive their traces', async () => {
  await send(loopTurn(9))
  await loops().add({ turnId: traceIdOf(9) })
  const before = await loops().exported()
  await server.close()
  for (const file of readdirSync(folder.path)) if (file.startsWith('telemetry')) rmSync(join(folder.path, file))
  server = await startTestServer({ data: folder.path })

  expect(await server.sql('FROM spans')).toEqual([])
  expect(await loops().exported()).toBe(before)
  expect((await loops().send('GET', `/cases/${traceIdOf(9)}`)).case.recorded).toHaveLength(8)
})
