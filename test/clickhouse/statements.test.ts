import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { parseAddress } from '../../store/clickhouse/address.ts'
import { makeReader, readerStatements } from '../../store/clickhouse/door/reader.ts'
import { openClickHouse, prepareClickHouse } from '../../store/clickhouse/open.ts'
import { saveFact, tableStatements } from '../../store/clickhouse/schema.ts'
import { complete } from '../../store/clickhouse/statements.ts'
import { RULE_VIEWS, ruleView, VIEWS, viewStatements } from '../../store/clickhouse/views.ts'
import { folderForTest } from '../faults/harness.ts'
import { storeFor, withDatabase } from '../support/store.ts'
import { inDatabase, startEmbedded } from './engine.ts'

const node = { owner: 'test' }

test('any text and number comes back as it was given', async () => {
  const piece = fc.oneof(
    fc.constantFrom("'", '\\', '\0', '\n', '$texts', 'internal.turns', '{a:String}', '--', '\\x41'),
    fc.string({ unit: 'binary' }),
  )
  const texts = fc.sample(
    fc.array(piece).map((pieces) => pieces.join('')),
    300,
  )
  const answer = await withDatabase(storeFor(), (database) =>
    database.selectOne('SELECT $texts AS texts, 1-$minus AS two', { texts, minus: -1 }),
  )
  expect(answer).toEqual({ texts, two: 2 })
})

test('a database of a later format is refused', async () => {
  const store = storeFor()
  await prepareClickHouse(parseAddress(store), node)
  await withDatabase(store, (database) => saveFact(database, 'format', '2'))
  await expect(openClickHouse(parseAddress(store), node)).rejects.toThrow(
    'has format 2, and this Tracehound reads up to 1',
  )
})

// No test has a cluster, so this shows only that ClickHouse can read them.
test('the statements for a cluster parse', async () => {
  const address = parseAddress('clickhouse://127.0.0.1/traces?cluster=east')
  const statements = [
    ...tableStatements(address),
    ...viewStatements(address),
    ...readerStatements(address, 'secret'),
    "DELETE FROM local.spans WHERE trace_id IN ['a']",
    'ALTER TABLE local.spans APPLY DELETED MASK',
  ].map((sql) => complete(sql, { definer: 'default' }, address))
  const { formatted } = await withDatabase(storeFor(), (database) =>
    database.selectOne('SELECT arrayMap(sql -> formatQuerySingleLine(sql), $statements) AS formatted', { statements }),
  )
  for (const statement of formatted) expect(statement).toContain('ON CLUSTER east')
  expect(formatted.filter((statement) => /spans(_local)? ON CLUSTER.* ENGINE/.test(statement))).toEqual([
    expect.stringMatching(
      /ENGINE = ReplicatedReplacingMergeTree\(rank\) PARTITION BY toDate\(kept_from\) ORDER BY \(trace_id, span_id\)/,
    ),
    expect.stringContaining("ENGINE = Distributed('east', traces_internal, spans_local, cityHash64(trace_id))"),
  ])
})

/**
 * The embedded engine can make no user, and is always `default`. So it is started again on the same tables, with that
 * user given the reader's grants and no others.
 */
async function embeddedAsReader() {
  const folder = folderForTest()
  async function start(rights) {
    const file = join(folder, 'config.xml')
    const user = (name, own) =>
      `<${name}><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile>${own}</${name}>`
    const users = user('default', rights) + user('owner', '<access_management>1</access_management>')
    writeFileSync(
      file,
      `<clickhouse><users_config>${file}</users_config><profiles><default/></profiles><users>${users}</users></clickhouse>`,
    )
    const engine = await startEmbedded(join(folder, 'data'), [`--config-file=${file}`])
    return { ...engine, store: inDatabase(engine.url.replace('//', '//owner@'), 'traces') }
  }
  const first = await start('<access_management>1</access_management>')
  await prepareClickHouse(parseAddress(first.store), node).finally(first.stop)
  const [, grant] = readerStatements(parseAddress(first.store), '')
  const second = await start(`<grants><query>${grant.replace(/ TO \w+$/, '')}</query></grants>`)
  onTestFinished(second.stop)
  return second.store
}

async function realReader(store) {
  await prepareClickHouse(parseAddress(store), node)
  const { username, password } = await withDatabase(store, makeReader)
  return Object.assign(new URL(store), { username, password }).href
}

test("the reader's grants let it read the views, and no table or other source", async () => {
  const store = storeFor()
  const asReader = parseAddress(store).hasReader ? await realReader(store) : await embeddedAsReader()
  const { database: name, url } = parseAddress(asReader)
  const chosen = { turns: ['a'], anchors: [1], traces: ['a'], sessions: ['a'], since: 0 }
  await withDatabase(asReader, async (database) => {
    const allowed = [
      ...Object.keys(VIEWS).map((view) => `${name}.${view}`),
      ...Object.keys(RULE_VIEWS).map((view) => ruleView(database.address, view, chosen)),
    ]
    for (const view of allowed) expect(await database.select(`SELECT * FROM ${view}`)).toEqual([])
    const line = "'LineAsString', 'line String'"
    for (const source of [
      'stored.spans',
      'stored.facts',
      `file('none', ${line})`,
      `url('${url}/ping', ${line})`,
      `s3('${url}/bucket/key', NOSIGN, ${line})`,
      `remote('${new URL(url).host}', system.one)`,
    ])
      await expect(database.select(`SELECT * FROM ${source}`), source).rejects.toThrow('Not enough privileges')
    await expect(database.execute(`DROP VIEW ${name}.turns`)).rejects.toThrow('Not enough privileges')
  })
})
