import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openDataFolder } from '../../cli/data-folder.ts'
import { wire } from '../../cli/wiring.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { DAY } from '../../store/buckets.ts'
import { tablesWith } from '../../store/clickhouse/tables.ts'
import { folderForTest } from '../faults/harness.ts'
import { storeFor, withDatabase } from '../support/store.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../support/traces.ts'

async function open(config) {
  const store = storeFor()
  const node = await wire({
    stores: await openDataFolder(folderForTest(), { store }),
    config: parseConfig(config),
    log: pino({ level: 'silent' }),
  })
  onTestFinished(node.close)
  async function arrive(daysAgo, trace, session, answer = 'None.') {
    const turn = agentTurn([...times(5, () => call('search', {}, '[]')), say(answer)], {
      trace,
      session,
      start: trace * 1000,
    })
    await node.telemetry.append(
      readRequest(request(turn)).spans.map((span) => ({
        span,
        imported: false,
        receivedAt: Date.now() - daysAgo * DAY,
      })),
    )
    await node.engine.drain()
  }
  const held = async (view) =>
    (await node.telemetry.sql.run(`SELECT DISTINCT turn_id FROM ${view} ORDER BY 1`)).rows.flat()
  const inEveryView = () =>
    Promise.all(['turns', 'spans', 'tool_calls', 'model_calls', 'messages', 'findings'].map(held))
  return { ...node, store, arrive, inEveryView }
}

const only = (...traces) => times(6, () => [traces.map(traceIdOf)])

test('old turns go by TTL, but for those that a person has labelled and those before them', async () => {
  const { telemetry, engine, data, store, arrive, inEveryView, configure } = await open({})
  for (const [trace, session] of [
    [1, 'a'],
    [2, 'a'],
    [3, 'a'],
    [4, 'b'],
  ])
    await arrive(40, trace, session)
  await arrive(5, 5, 'c')
  const label = { project: 'shop', turnId: traceIdOf(2), name: 'helpful', author: 'kim' }
  await telemetry.labels.set({ ...label, good: false, note: null })
  data.start()
  expect(await inEveryView()).toEqual(only(1, 2, 3, 4, 5))

  configure(parseConfig({ retention: { days: 30 } }))
  await vi.waitFor(async () => expect(await inEveryView()).toEqual(only(1, 2, 5)), { timeout: 60_000, interval: 500 })
  await data.stop()
  const count = (sql) =>
    withDatabase(
      store,
      async (database) => (await database.selectOne(sql, { name: `${database.address.database}_internal` })).rows,
    )
  const withTtl = "SELECT count() AS rows FROM system.tables WHERE database = $name AND engine_full LIKE '% TTL %'"
  expect([await count('SELECT count() AS rows FROM stored.spans'), await count(withTtl)]).toEqual([
    36,
    tablesWith('kept_from').length,
  ])

  configure(parseConfig({ retention: { days: 30 }, rules: { 'tool-loop': { severity: 'low' } } }))
  await engine.drain()
  expect([
    await engine.rescan(),
    (await telemetry.sql.run('SELECT severity, count() FROM findings GROUP BY 1')).rows,
  ]).toEqual([null, [['low', 3]]])

  await telemetry.labels.remove(label)
  expect(await telemetry.upkeep.expireAfter(30)).toBe(2)
  expect(await inEveryView()).toEqual(only(5))
  await telemetry.upkeep.expireAfter(undefined)
  expect(await count(withTtl)).toBe(0)
})

test('a deletion takes every edition, and compacting takes the masked rows out of the parts', async () => {
  const { data, store, arrive, inEveryView } = await open({})
  for (const [trace, session] of [
    [1, 'gone'],
    [1, 'gone'],
    [2, 'stays'],
  ])
    await arrive(0, trace, session, `Said in ${session}`)
  await withDatabase(store, (database) => database.execute('OPTIMIZE TABLE local.spans FINAL'))
  await data.erase({ kind: 'session', id: 'gone' })
  await data.compact()
  expect(await inEveryView()).toEqual(only(2))
  for (const table of ['spans', 'turns', 'messages', 'tool_calls', 'traces', 'findings']) {
    const rows = JSON.stringify(
      await withDatabase(store, (database) =>
        database.select(`SELECT * FROM stored.${table} SETTINGS apply_deleted_mask = 0`),
      ),
    )
    expect([table, rows.includes(traceIdOf(1)), rows.includes(traceIdOf(2))]).toEqual([table, false, true])
  }
})
