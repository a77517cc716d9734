import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openInMemory } from '../../cli/data-folder.ts'
import { openOnClickHouse } from '../../cli/store-choice.ts'
import { wire } from '../../cli/wiring.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { parseAddress } from '../../store/clickhouse/address.ts'
import { enqueue } from '../../store/clickhouse/feed/inbox.ts'
import { openInlet } from '../../store/clickhouse/inlet.ts'
import { looping } from '../faults/harness.ts'
import { conversation } from '../support/lone-calls.ts'
import { storeFor, withDatabase } from '../support/store.ts'
import { request, times, traceIdOf } from '../support/traces.ts'
import { startRelay } from './relay.ts'

const received = (spans, project = 'shop') =>
  readRequest(request(spans, { 'service.name': project })).spans.map((span) => ({ span, imported: false }))

async function mainNode(store) {
  const stores = await openInMemory()
  await stores.telemetry.close()
  const onClickHouse = await openOnClickHouse(parseAddress(store), { owner: 'test' })
  const node = await wire({
    stores: { ...stores, ...onClickHouse },
    config: parseConfig({}),
    log: pino({ level: 'silent' }),
  })
  return { ...node, rows: async (sql) => (await node.telemetry.sql.run(sql)).rows }
}

const FOUND = 'SELECT turn_id, span_count, turn_id IN (SELECT turn_id FROM findings) FROM turns ORDER BY turn_id'

test('an insert that becomes visible after later ones have been scanned is not skipped', async () => {
  const store = storeFor()
  const main = await mainNode(store)
  const relay = await startRelay(store)
  const slow = openInlet(parseAddress(relay.store), () => 'test')
  onTestFinished(() => Promise.all([main.close(), slow.close()]))
  let letThrough: () => void
  relay.onRequest = (statement) =>
    statement.includes('INSERT') && !letThrough && new Promise((resolve) => (letThrough = resolve))

  // Its clock is an hour behind, too.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 3_600_000 })
  const held = slow.append(received([...looping(1), ...looping(2).slice(0, 6)]))
  await vi.waitUntil(() => letThrough)
  vi.useRealTimers()
  await main.telemetry.append(received([...looping(2).slice(6), ...looping(3)]))
  await main.engine.drain()
  expect((await main.rows(FOUND)).map(([, spans]) => spans)).toEqual([6, 12])

  letThrough()
  await held
  expect(await main.engine.pending()).toBe(2)
  await main.engine.drain()
  expect(await main.rows(FOUND)).toEqual([1, 2, 3].map((trace) => [traceIdOf(trace), 12, 1]))
  expect(await main.engine.pending()).toBe(0)
})

test('an entry that a replica shows before its spans waits for them, and holds up no other', async () => {
  const store = storeFor()
  const main = await mainNode(store)
  const relay = await startRelay(store)
  const inlet = openInlet(parseAddress(relay.store), () => 'test')
  onTestFinished(() => Promise.all([main.close(), inlet.close()]))
  const spans = received(looping(1))
  const entry = {
    delivery: 'early',
    traceId: traceIdOf(1),
    receivedAt: Date.now(),
    size: 1,
    imported: false,
    live: true,
  }
  await withDatabase(store, (database) =>
    enqueue(database, [{ ...entry, spanIds: spans.map(({ span }) => span.spanId) }]),
  )
  await main.telemetry.append(received(looping(2)))
  await main.engine.drain()
  expect([await main.rows(FOUND), await main.engine.pending()]).toEqual([[[traceIdOf(2), 12, 1]], 1])

  relay.onRequest = (statement) => (statement.includes('.inbox') ? 'drop' : undefined)
  await expect(inlet.append(spans)).rejects.toThrow('ClickHouse at')
  await vi.waitUntil(() => main.engine.drain().then(async () => (await main.engine.pending()) === 0), {
    timeout: 30_000,
    interval: 200,
  })
  expect(await main.rows(FOUND)).toEqual([1, 2].map((trace) => [traceIdOf(trace), 12, 1]))
})

test('a main node that dies at any write of a batch leaves nothing half derived', async () => {
  const relay = await startRelay(storeFor())
  const looped = (n) =>
    conversation([[`Find hats ${n}`, ...times(5, () => [['search', { q: 'hats' }, '[]']]), 'There are none.']]).map(
      (one, index) => ({
        ...one,
        traceId: traceIdOf(n * 100 + index),
      }),
    )
  let main = await mainNode(relay.store)
  onTestFinished(() => main.close())

  let deaths = 0
  for (let isDead = true; isDead; deaths++) {
    // The first two calls come last. They take the turn over from the trace that named it, and its label with it.
    const project = `round-${deaths}`
    const [calls, [first, , third]] = [looped(deaths + 1), times(3, (index) => traceIdOf((deaths + 1) * 100 + index))]
    await main.telemetry.append(received(calls.slice(2), project))
    await main.engine.drain()
    await main.telemetry.labels.set({ project, turnId: third, name: 'helpful', author: 'kim', good: false, note: null })
    await main.telemetry.append(received(calls.slice(0, 2), project))

    let writes = 0
    relay.onRequest = (statement) => (statement.includes('INSERT') && writes++ >= deaths ? 'drop' : undefined)
    isDead = await main.engine.drain().then(
      () => false,
      () => true,
    )
    await main.close()
    relay.onRequest = () => undefined
    main = await mainNode(relay.store)
    await main.engine.drain()

    const counts = ['turns', 'model_calls', 'tool_calls', 'findings', 'labels', 'spans'].map(
      (view) => `(SELECT (groupUniqArray(turn_id), count()) FROM ${view} WHERE project = '${project}')`,
    )
    expect(await main.rows(`SELECT ${counts}`), project).toEqual([[1, 6, 5, 1, 1, 6].map((count) => [[first], count])])
  }
  expect(deaths).toBeGreaterThan(8)
})
