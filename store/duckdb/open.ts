import { DuckDBInstance } from '@duckdb/node-api'
import { SQL_LIMITS, type SqlLimits } from '../sql.ts'
import type { ReceivedSpan, Telemetry } from '../telemetry.ts'
import { createChangeFeed } from './changes.ts'
import { type Connect, lendConnections } from './connections.ts'
import { createSqlDoor } from './door/door.ts'
import { migrate } from './migrations.ts'
import { createReads } from './reads.ts'
import { insert, inTransaction, selectOne } from './rows.ts'
import { toSpanRows } from './span-rows.ts'
import { createViews } from './views.ts'

export const IN_MEMORY = ':memory:'

/** Another process has the database open. */
export class StoreLockedError extends Error {}

export async function openDuckDB(path: string, sqlLimits: SqlLimits = SQL_LIMITS): Promise<Telemetry> {
  const instance = await createInstance(path)
  const { connect, drained } = lendConnections(instance)
  try {
    await connect(async (connection) => {
      await migrate(connection)
      await createViews(connection)
      await connection.run(`
        SET GLOBAL TimeZone = 'UTC';
        SET GLOBAL enable_external_access = false;
        SET GLOBAL lock_configuration = true`)
    })
  } catch (error) {
    instance.closeSync()
    throw error
  }
  const door = createSqlDoor(connect, sqlLimits)
  return {
    append: await createAppend(connect),
    changes: createChangeFeed(connect),
    reads: createReads(connect),
    sql: door,
    async close(): Promise<void> {
      door.interruptAll()
      await drained()
      instance.closeSync()
    },
  }
}

async function createInstance(path: string): Promise<DuckDBInstance> {
  try {
    return await DuckDBInstance.create(path, {
      // Older file formats have no zstd columns.
      storage_compatibility_version: 'v2.0.0',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
    })
  } catch (error) {
    const locked = error instanceof Error && /Could not set lock|used by another process/.test(error.message)
    throw locked ? new StoreLockedError(error.message) : error
  }
}

/** Appends run one after another, so `seq` becomes visible in order and the change feed can keep a single mark. */
async function createAppend(connect: Connect): Promise<Telemetry['append']> {
  // Second copies get deleted, so the highest seq ever used may live on only in a mark.
  let { lastSeq } = await connect((connection) =>
    selectOne<{ lastSeq: number }>(
      connection,
      `SELECT greatest(derived_through, (SELECT max(seq) FROM internal.spans), (SELECT max(last_seq) FROM internal.traces))
       AS last_seq FROM internal.progress`,
    ),
  )
  let previous: Promise<unknown> = Promise.resolve()

  return (spans: ReceivedSpan[]): Promise<void> => {
    const rows = toSpanRows(spans, lastSeq + 1)
    lastSeq += rows.length
    const before = previous
    const appended = connect(async (connection) => {
      await before
      await inTransaction(connection, () => insert(connection, 'spans', rows))
    })
    previous = appended.catch(() => undefined)
    return appended
  }
}
