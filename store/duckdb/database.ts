import { availableParallelism } from 'node:os'
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api'
import { StoreUnavailableError } from '../failures.ts'
import { MEMORY_LIMIT, withHeadroom } from './memory.ts'
import { inTransaction, selectOne } from './rows.ts'

export const IN_MEMORY = ':memory:'

/** Another process has the database open. */
export class StoreLockedError extends Error {}

/** Lends a connection for one piece of work. Connections are cheap, and each runs one statement at a time.
 * Work that ran out of memory may be run again. */
export type Connect = <Result>(work: (connection: DuckDBConnection) => Promise<Result>) => Promise<Result>

export interface Database {
  connect: Connect
  /** Waits for the work in hand. */
  close(): Promise<void>
}

/** Each thread needs its own share of the memory. */
const MAX_THREADS = 4
const REOPEN_EVERY_MS = 1000

const LOCK_SETTINGS = `
  SET GLOBAL TimeZone = 'UTC';
  SET GLOBAL enable_external_access = false;
  SET GLOBAL allowed_configs = ['memory_limit'];
  SET GLOBAL lock_configuration = true`

/** Failures that say nothing of the statement or its values. */
const OUTAGE =
  /^(IO|Out of Memory|FATAL|INTERRUPT|Connection) Error|^TransactionContext Error: (?!.*constraint)|^Failed to (append|flush).*(allocate|pin block|Could not (write|read))/i

/**
 * Opens a database, brings its schema up to date, runs `setUp`, and locks its settings. After a fatal error, such as a
 * checkpoint on a full disk, DuckDB refuses every statement. The file is then opened again, without `setUp`.
 */
export async function openDatabase(path: string, migrations: string[], setUp = ''): Promise<Database> {
  let instance = createInstance(path)
  await instance
  const working = new Set<Promise<unknown>>()
  let invalidated: Error | undefined
  let reopenedAt = Number.NEGATIVE_INFINITY
  let isClosed = false

  async function reopen(old: Promise<DuckDBInstance>): Promise<DuckDBInstance> {
    await old.then(closeInstance, () => undefined)
    const fresh = await createInstance(path)
    const connection = await fresh.connect()
    await connection.run(LOCK_SETTINGS).finally(() => connection.closeSync())
    return fresh
  }

  /** Work may wait for other work, so nothing waits here for the old connections to end: it fails at once. */
  async function usableInstance(): Promise<DuckDBInstance> {
    if (invalidated) {
      const isDue = performance.now() - reopenedAt >= REOPEN_EVERY_MS
      if (working.size > 0 || !isDue || isClosed) throw new StoreUnavailableError(invalidated.message)
      invalidated = undefined
      reopenedAt = performance.now()
      instance = reopen(instance)
    }
    return instance.catch((error: Error) => {
      invalidated = error
      throw new StoreUnavailableError(error.message)
    })
  }

  async function lend<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result> {
    const connection = await (await usableInstance()).connect()
    try {
      return await work(connection)
    } catch (error) {
      if (!(error instanceof Error)) throw error
      if (path !== IN_MEMORY && (await isInvalidated(connection))) invalidated ??= error
      throw invalidated || OUTAGE.test(error.message) ? unavailable(error) : error
    } finally {
      connection.closeSync()
    }
  }

  const connect: Connect = (work) => {
    const done = lend(work)
    const forget = (): boolean => working.delete(done)
    working.add(done)
    done.then(forget, forget)
    return done
  }

  const roomy = withHeadroom(connect, () => working.size === 0)

  async function close(): Promise<void> {
    while (working.size > 0) await Promise.allSettled(working)
    isClosed = true
    roomy.stop()
    await instance.then(closeInstance, () => undefined)
  }

  try {
    await connect(async (connection) => {
      await migrate(connection, migrations)
      await connection.run(`${setUp}; ${LOCK_SETTINGS}`)
    })
  } catch (error) {
    await close()
    throw error
  }
  return { connect: path === IN_MEMORY ? connect : roomy.connect, close }
}

function closeInstance(instance: DuckDBInstance): void {
  instance.closeSync()
}

/** An error that a caller has put in its own words stays as it is. */
function unavailable(cause: Error): Error {
  return cause.constructor === Error ? new StoreUnavailableError(cause.message) : cause
}

function isInvalidated(connection: DuckDBConnection): Promise<boolean> {
  return connection.run('FROM internal.migrations LIMIT 0').then(
    () => false,
    (error: Error) => /has been invalidated|^FATAL/.test(error.message),
  )
}

async function createInstance(path: string): Promise<DuckDBInstance> {
  try {
    return await DuckDBInstance.create(path, {
      // Older file formats have no zstd columns.
      storage_compatibility_version: 'v2.0.0',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      threads: String(Math.min(availableParallelism(), MAX_THREADS)),
      // A database in memory has nowhere else to keep its rows.
      ...(path !== IN_MEMORY && { memory_limit: `${MEMORY_LIMIT}B` }),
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
