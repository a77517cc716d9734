import { randomUUID } from 'node:crypto'
import { inject } from 'vitest'
import { openInMemory } from '../../cli/data-folder.ts'
import { openOnClickHouse } from '../../cli/store-choice.ts'
import { parseAddress } from '../../store/clickhouse/address.ts'
import { stableId } from '../../store/ids.ts'
import { inDatabase } from '../clickhouse/engine.ts'

// The tests that vitest.config.ts lists as the conformance suite run on both stores, and get theirs from here.

const made = new Set<string>()

export const dialect = () => (inject('clickhouse') ? 'clickhouse' : 'duckdb')

/** For what is said otherwise in each. */
export const either = (duckdb, clickhouse) => (dialect() === 'duckdb' ? duckdb : clickhouse)

/** As --store takes it. The same folder has the same store. */
export function storeFor(folder: string = randomUUID()): string | undefined {
  const server = inject('clickhouse')
  if (!server) return undefined
  const store = inDatabase(server, `tracehound_test_${stableId(folder)}`)
  made.add(store)
  return store
}

export async function openTestStores() {
  const [stores, store] = [await openInMemory(), storeFor()]
  if (!store) return stores
  await stores.telemetry.close()
  return { ...stores, ...(await openOnClickHouse(parseAddress(store), { owner: 'test' })) }
}

/** As its owner, and with the names that our own statements use. */
export async function withDatabase(store: string, work) {
  const { openDatabase } = await import('../../store/clickhouse/database.ts')
  const database = openDatabase(parseAddress(store), 60_000)
  return work(database).finally(database.close)
}

export async function dropDatabases() {
  for (const store of made) {
    const { database: name, hasReader } = parseAddress(store)
    await withDatabase(store, async (database) => {
      for (const end of ['', '_internal', '_replays', '_replays_internal'])
        await database.execute(`DROP DATABASE IF EXISTS ${name}${end} SYNC`)
      if (hasReader) await database.execute(`DROP USER IF EXISTS ${name}_reader, ${name}_replays_reader`)
    })
  }
  made.clear()
}
