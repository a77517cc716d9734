import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { census, createSender, folderForTest, looping, serve, whole } from '../faults/harness.ts'
import { storeFor } from '../support/store.ts'
import { request, times } from '../support/traces.ts'
import { startRelay } from './relay.ts'

const PATIENT = { timeout: 60_000, interval: 50 }
const mainOn = (store, data = folderForTest(), more = []) => serve(data, [], ['--store', store, ...more])
const collectorOn = (store, main, more = []) =>
  serve(folderForTest(), [], ['--role', 'collector', '--store', store, '--main', main.url, ...more])
const statusOf = async (node, spans, headers = {}) => (await node.post(request(spans), headers)).status

test('with a collector killed under load, and then the main node, every turn is stored and scanned once', async () => {
  const [store, data] = [storeFor(), folderForTest()]
  let main = await mainOn(store, data)
  const collectors = await Promise.all([collectorOn(store, main), collectorOn(store, main)])
  // Each request has the first half of some turns and the second half of others, so turns straddle the nodes.
  const TURNS = 4
  const half = (group, from, to) => times(TURNS, (index) => looping(group * TURNS + index + 1).slice(from, to))
  const spansOf = (number) => [...half(number, 0, 6), ...(number > 0 ? half(number - 1, 6, 12) : [])]
  const sender = createSender(spansOf)
  const loads = collectors.map(sender.load)
  const more = (requests) => {
    const wanted = sender.acknowledged.size + requests
    return vi.waitUntil(() => sender.acknowledged.size >= wanted, PATIENT)
  }

  await more(60)
  await collectors[0].stop('SIGKILL')
  await more(40)
  expect(main.output.stderr).not.toContain('"error"')
  await main.stop('SIGKILL')
  await more(40)
  main = await mainOn(store, data)
  await more(20)
  expect(await collectors[1].stop()).toBe(0)
  await Promise.all(loads)

  const another = await collectorOn(store, main)
  await sender.finish(another)
  const groups = sender.acknowledged.size
  // One of the first requests comes again, long after it was scanned.
  for (const spans of [half(groups - 1, 6, 12), spansOf(1)]) expect(await statusOf(another, spans)).toBe(200)
  expect(await census(main)).toEqual(whole(groups * TURNS))
  expect(main.output.stderr + another.output.stderr).not.toContain('"error"')
})

test('with ClickHouse down nothing is acknowledged, and all nodes recover by themselves', async () => {
  const relay = await startRelay(storeFor())
  const main = await mainOn(relay.store)
  const running = await collectorOn(relay.store, main)
  expect(await statusOf(running, looping(1))).toBe(200)

  relay.onRequest = () => 'drop'
  const nodes = [main, running, await collectorOn(relay.store, main)]
  for (const node of nodes) {
    const response = await node.post(request(looping(2)))
    expect([response.status, response.headers.get('retry-after')]).toEqual([503, '1'])
    expect((await fetch(`${node.url}/api/health`)).status).toBe(503)
  }
  expect(await main.request('POST', '/api/sql', { sql: 'SELECT 1' })).toMatchObject({
    status: 503,
    body: { error: 'the store cannot be reached just now' },
  })
  // The spans are stored, and the answer is lost.
  relay.onRequest = (statement) => (statement.includes('INSERT') ? 'lose' : undefined)
  expect(await statusOf(running, looping(2))).toBe(503)

  relay.onRequest = () => undefined
  for (const [index, node] of nodes.entries()) expect(await statusOf(node, looping(index + 2))).toBe(200)
  expect(await census(main)).toEqual(whole(4))
})

test("a collector keeps to the main node's keys and redaction, also while that is down", async () => {
  const [store, data] = [storeFor(), folderForTest()]
  writeFileSync(join(data, 'tracehound.yaml'), "redact: { patterns: { customer: 'CUST-\\d+' } }")
  const main = await mainOn(store, data)
  let admin = ''
  const asAdmin = async (method, path, body?) => {
    const headers = { authorization: `Bearer ${admin}`, 'content-type': 'application/json' }
    return (await fetch(main.url + path, { method, headers, body: JSON.stringify(body) })).json()
  }
  const keyOf = async (key) => ({ authorization: `Bearer ${(await asAdmin('POST', '/api/keys', key)).key}` })
  admin = (await asAdmin('POST', '/api/keys', { name: 'lead', role: 'admin' })).key
  const [shop, viewer] = [
    await keyOf({ name: 'shop', role: 'ingest', project: 'held' }),
    await keyOf({ name: 'eye', role: 'viewer' }),
  ]
  const [collector, keyless] = await Promise.all([collectorOn(store, main, ['--key', admin]), collectorOn(store, main)])

  expect(await statusOf(keyless, looping(1), shop)).toBe(503)
  expect(keyless.output.stderr).toContain('Check --main and --key')
  const others = [{}, { authorization: 'Bearer th_wrong' }, viewer, { ...shop, origin: 'https://elsewhere.example' }]
  expect(await Promise.all(others.map((headers) => statusOf(collector, looping(1), headers)))).toEqual([
    401, 401, 403, 403,
  ])
  expect((await fetch(`${collector.url}/api/issues`, { headers: viewer })).status).toBe(404)

  for (const [index, node] of [collector, main].entries())
    expect(await statusOf(node, looping(index + 1, 'For CUST-42.'), shop)).toBe(200)
  await main.settle()
  expect(
    (await asAdmin('POST', '/api/sql', { sql: 'SELECT project, output, count() FROM turns GROUP BY ALL' })).rows,
  ).toEqual([['held', expect.stringMatching(/^For \[redacted:customer:\w+\]\.$/), 2]])
  expect(await (await fetch(`${collector.url}/metrics`, { headers: viewer })).text()).toContain(
    'tracehound_requests_refused_total{reason="key"} 3\n',
  )

  const dismissed = await collectorOn(store, main, [
    '--key',
    (await asAdmin('POST', '/api/keys', { name: 'old', role: 'admin' })).key,
  ])
  await asAdmin('DELETE', '/api/keys/old')
  await vi.waitUntil(async () => (await statusOf(dismissed, looping(3), shop)) === 503, PATIENT)

  const later = await keyOf({ name: 'later', role: 'ingest' })
  await asAdmin('DELETE', '/api/keys/shop')
  await vi.waitUntil(async () => (await statusOf(collector, looping(3), shop)) === 401, PATIENT)
  await main.stop()
  await vi.waitUntil(() => collector.output.stderr.includes('Check --main'), PATIENT)
  expect([await statusOf(collector, looping(4), later), await statusOf(collector, looping(4), shop)]).toEqual([
    200, 401,
  ])
})

test('a database serves one main node, and a folder remembers its store', async () => {
  const [store, data] = [storeFor(), folderForTest()]
  const main = await mainOn(store, data)
  await main.send(request(looping(1)))
  await expect(mainOn(store)).rejects.toThrow('use --role collector')
  const elsewhere = storeFor()
  await (await mainOn(elsewhere)).stop()
  const astray = await collectorOn(elsewhere, main)
  expect(await statusOf(astray, looping(2))).toBe(503)
  expect(astray.output.stderr).toContain('is not where the main node stores')
  await main.stop()
  await expect(mainOn(storeFor(), data)).rejects.toThrow('is empty. Check the address')
  await expect(serve(data)).rejects.toThrow('Give its address with --store')

  const heir = await mainOn(store, folderForTest(), ['--adopt'])
  expect(await census(heir)).toEqual(whole(1))
  await expect(mainOn(store, data)).rejects.toThrow('another data folder')
})
