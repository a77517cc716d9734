import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api'
import { inTransaction, selectOne } from './rows.ts'

export const IN_MEMORY = ':memory:'

/** Another process has the database open. */
export class StoreLockedError extends Error {}

/** Lends a connection for one piece of work. Connections are cheap, and each runs one statement at a time. */
export type Connect = <Result>(work: (connection: DuckDBConnection) => Promise<Result>) => Promise<Result>

export interface Database {
  connect: Connect
  /** Waits for the work in hand. */
  close(): Promise<void>
}

/** Opens a database, brings its schema up to date, runs `setUp`, and locks its settings. */
export async function openDatabase(path: string, migrations: string[], setUp = ''): Promise<Database> {
  const instance = await createInstance(path)
  const working = new Set<Promise<unknown>>()

  const connect: Connect = (work) => {
    const done = instance.connect().then((connection) => work(connection).finally(() => connection.closeSync()))
    const forget = (): boolean => working.delete(done)
    working.add(done)
    done.then(forget, forget)
    return done
  }

  async function close(): Promise<void> {
    while (working.size > 0) await Promise.allSettled(working)
    instance.closeSync()
  }

  try {
    await connect(async (connection) => {
      await migrate(connection, migrations)
      await connection.run(`${setUp};
        SET GLOBAL TimeZone = 'UTC';
        SET GLOBAL enable_external_access = false;
        SET GLOBAL lock_configuration = true`)
    })
  } catch (error) {
    await close()
    throw error
  }
  return { connect, close }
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

async function migrate(connection: DuckDBConnection, migrations: string[]): Promise<void> {
  await connection.run(`
    CREATE SCHEMA IF NOT EXISTS internal;
    CREATE TABLE IF NOT EXISTS internal.migrations (version INTEGER NOT NULL)`)
  const { version } = await selectOne<{ version: number }>(
    connection,
    'SELECT coalesce(max(version), 0) AS version FROM internal.migrations',
  )
  if (version > migrations.length) {
    throw new Error(
      `This data folder has format ${version}, and this Tracehound reads up to ${migrations.length}. Upgrade Tracehound.`,
    )
  }
  for (const [index, statements] of migrations.entries()) {
    if (index < version) continue
    await inTransaction(connection, async () => {
      await connection.run(statements)
      await connection.run('INSERT INTO internal.migrations VALUES ($version)', { version: index + 1 })
    })
  }
}
