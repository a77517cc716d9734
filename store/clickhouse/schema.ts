import { type Address, describeAddress } from './address.ts'
import type { Database } from './database.ts'
import { internalDatabase, literal, localTable, onCluster } from './statements.ts'
import { TABLES, type Table } from './tables.ts'
import { viewStatements } from './views.ts'

/** Goes up with each released change to the tables. */
const FORMAT = 1

/** Each is harmless to repeat, so a start that was cut short is finished by the next. */
export function tableStatements(address: Address): string[] {
  const { database, cluster } = address
  const [internal, everywhere] = [internalDatabase(address), onCluster(address)]
  const tables = Object.entries<Table>(TABLES).flatMap(([name, table]) => {
    const columns = [...Object.entries(table.columns).map((column) => column.join(' ')), ...(table.extras ?? [])]
    // Without the first, a power cut could take rows that were acknowledged.
    const settings = [
      'fsync_after_insert = 1',
      table.isDaily && 'ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1',
      table.settings,
    ]
    const local = localTable(address, name)
    const stored = `
      CREATE TABLE IF NOT EXISTS ${local} ${everywhere} (${columns.join(', ')})
      ENGINE = ${cluster ? 'Replicated' : ''}${table.engine} ${table.isDaily ? 'PARTITION BY toDate(kept_from)' : ''}
      ORDER BY (${table.key.join(', ')}) SETTINGS ${settings.filter(Boolean).join(', ')}`
    if (!cluster) return stored
    const spread = `
      CREATE TABLE IF NOT EXISTS ${internal}.${name} ${everywhere} AS ${local}
      ENGINE = Distributed(${literal(cluster)}, ${internal}, ${name}_local, cityHash64(${table.shardBy}))`
    return [stored, spread]
  })
  return [...[database, internal].map((name) => `CREATE DATABASE IF NOT EXISTS ${name} ${everywhere}`), ...tables]
}

export interface MainNode {
  /** The id of its workspace. A database serves one, since two nodes would both scan, and alert twice. */
  owner: string
  /** Takes the database over from another. */
  adopt?: boolean | undefined
  /** Where its telemetry was so far, if at another address. This must then be the same database. */
  formerly?: string | undefined
}

/** False where there are no tables yet. Throws if they are of a later format. */
export async function hasTables(database: Database): Promise<boolean> {
  const { result } = await database.selectOne<{ result: number }>('EXISTS TABLE stored.facts')
  const format = Number(result && (await readFact(database, 'format')))
  if (format > FORMAT)
    throw new Error(
      `${describeAddress(database.address)} has format ${format}, and this Tracehound reads up to ${FORMAT}. Upgrade Tracehound.`,
    )
  return format > 0
}

/** Makes what is missing. Nothing is changed in a database that is refused. */
export async function prepare(database: Database, { owner, adopt, formerly }: MainNode): Promise<void> {
  const { address } = database
  const exists = await hasTables(database)
  if (!exists && formerly && !adopt)
    throw new Error(
      `This data folder's telemetry is at ${formerly}, and ${describeAddress(address)} is empty. Check the address. To begin anew there, serve with --adopt.`,
    )
  if (!exists) {
    for (const statement of tableStatements(address)) await database.execute(statement)
    await saveFact(database, 'format', String(FORMAT))
  }
  const had = await readFact(database, 'owner')
  if (had && had !== owner && !adopt)
    throw new Error(
      `${describeAddress(address)} belongs to a main node with another data folder. To add an ingest node, use --role collector. If that folder is lost and its node has stopped, add --adopt.`,
    )
  if (had !== owner) await saveFact(database, 'owner', owner)
  for (const statement of viewStatements(address)) await database.execute(statement, { definer: address.username })
}

export async function readFact(database: Database, name: string): Promise<string | undefined> {
  const [fact] = await database.select<{ value: string }>('SELECT value FROM internal.facts WHERE name = $name', {
    name,
  })
  return fact?.value
}

export function saveFact(database: Database, name: string, value: string): Promise<void> {
  return database.put('facts', [{ name, value }])
}
