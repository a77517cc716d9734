import { pino } from 'pino'
import { expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openDataFolder } from '../../cli/data-folder.ts'
import { wire } from '../../cli/wiring.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { saveFact } from '../../store/clickhouse/schema.ts'
import { newReplayId } from '../../store/replays.ts'
import { VIEW_NOTES } from '../../store/view-notes.ts'
import { folderForTest, looping, noise } from '../faults/harness.ts'
import { CAPTURES, recordsOf } from '../support/captures.ts'
import { tracehound } from '../support/process.ts'
import { storeFor, withDatabase } from '../support/store.ts'
import { request, times } from '../support/traces.ts'
import { startRelay } from './relay.ts'
import { addRecords, comparable, mixedTraffic, unordered } from './traffic.ts'

async function using(data, store, work, purpose?) {
  const node = await wire({
    stores: await openDataFolder(data, { store, purpose }),
    config: parseConfig({}),
    log: pino({ level: 'silent' }),
  })
  return work(node).finally(node.close)
}

const decoded = (spans) => readRequest(request(spans, { 'service.name': 'large' })).spans

test('migrate resumes after a failure, copies all, and checks its counts', async () => {
  const [data, relay, replayId] = [folderForTest(), await startRelay(storeFor()), newReplayId()]
  async function everything({ telemetry, anyTurn }) {
    const views = []
    for (const view of Object.keys(VIEW_NOTES))
      views.push(unordered((await telemetry.sql.run(`SELECT * FROM ${view}`)).rows))
    return comparable({ views, replay: await anyTurn.reads.turn(replayId) })
  }
  const before = await using(data, 'duckdb', async (node) => {
    const large = times(8, (n) => decoded(looping(2000 + n, noise(n, 600_000))))
    const replayed = decoded(looping(1)).map((span) => ({ ...span, traceId: replayId }))
    const spans = [
      ...large,
      ...CAPTURES.flatMap(({ requests }) => requests.flatMap(recordsOf)),
      ...mixedTraffic().flat(),
      ...replayed,
    ]
    await node.anyTurn.append(spans.map((span) => ({ span, imported: true })))
    await Promise.all([node.engine.drain(), node.scanReplays()])
    await node.rulebook.save({
      id: 'quiet',
      severity: 'low',
      enabled: true,
      sql: 'SELECT turn_id, [] AS span_ids, 1 AS message, 1 AS group_by FROM turns WHERE false',
    })
    await addRecords(node.telemetry)
    return everything(node)
  })
  expect(before.replay.findings).toHaveLength(1)
  const migrate = (store = relay.store) => tracehound(['migrate', '--data', data, '--store', store])

  let pages = 0
  const isPage = (statement) => /INSERT INTO tracehound_test_[\da-f]+_internal\.spans/.test(statement)
  relay.onRequest = (statement) => (isPage(statement) && ++pages === 2 ? 'lose' : undefined)
  expect(await migrate()).toMatchObject({ code: 2, stderr: expect.stringContaining('Run this again') })
  const copied = () =>
    withDatabase(relay.store, (database) =>
      database.selectOne("SELECT value FROM internal.facts WHERE name = 'migration'"),
    )
  expect(JSON.parse((await copied()).value).copied).toBeGreaterThan(0)

  const { code, stdout, stderr } = await migrate()
  expect([code, stdout]).toEqual([0, expect.stringMatching(/labels +4 +4\n/)])
  expect(stderr).toContain('until you rewrite them: quiet.')
  expect(await using(data, relay.store, everything)).toEqual(before)

  expect(await migrate()).toMatchObject({ code: 2, stderr: expect.stringContaining('has been migrated') })

  // Spans that went astray in an earlier run are not sent again, so only the counts can tell.
  const another = storeFor()
  await using(
    data,
    another,
    () => withDatabase(another, (database) => saveFact(database, 'migration', '{"mark": 5, "copied": 5}')),
    'migrate',
  )
  expect(await migrate(another)).toMatchObject({ code: 1, stderr: expect.stringContaining('The counts differ') })
  await expect(using(data, another, everything)).rejects.toThrow('is not finished')
})

test('migrate refuses a database that has other telemetry', async () => {
  const [data, store] = [folderForTest(), storeFor()]
  for (const where of ['duckdb', store])
    await using(data, where, ({ telemetry, engine }) =>
      telemetry.append(decoded(looping(1)).map((span) => ({ span, imported: true }))).then(engine.drain),
    )
  expect(await tracehound(['migrate', '--data', data, '--store', store])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has telemetry already'),
  })
})
