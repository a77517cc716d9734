import { randomBytes } from 'node:crypto'
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit from 'p-limit'
import type { Upkeep } from '../upkeep.ts'
import { type Connect, type Database, IN_MEMORY, StoreLockedError } from './database.ts'
import { inTransaction, select, selectOne } from './rows.ts'

/** Longer than any query of a user's may take. */
const MAX_WAIT_MS = 60_000
const REOPEN = { tries: 100, everyMs: 100 }

export const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`

/**
 * With external access off, DuckDB can still write to the folder that it spills to. So a file is made there, under a
 * name that nobody can guess, and moved out at once.
 */
export async function writeOut(path: string, target: string, write: (file: string) => Promise<unknown>): Promise<void> {
  const file = join(`${path}.tmp`, randomBytes(16).toString('hex'))
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  try {
    await write(file)
    await rename(file, target)
  } finally {
    for (const left of [file, `${file}.wal`]) await rm(left, { force: true })
  }
}

/** They could hold what has since been deleted. */
async function removeHalfCopies(path: string): Promise<void> {
  const names = await readdir(`${path}.tmp`).catch(() => [])
  const copies = names.filter((name) => /[\da-f]{32}/.test(name)).map((name) => join(`${path}.tmp`, name))
  for (const file of [...copies, `${path}.new`]) await rm(file, { force: true })
}

/** A database whose file can be replaced while it is in use. */
export async function withUpkeep(
  path: string,
  openFile: () => Promise<Database>,
): Promise<Database & { upkeep: Upkeep }> {
  let database = await openFile()
  if (path !== IN_MEMORY) await removeHalfCopies(path)
  let pause: Promise<unknown> | undefined
  const working = new Set<Promise<unknown>>()
  const oneAtATime = pLimit(1)

  const connect: Connect = (work) => {
    if (pause) return pause.then(() => connect(work))
    const done = database.connect(work)
    const forget = (): boolean => working.delete(done)
    working.add(done)
    done.then(forget, forget)
    return done
  }

  async function replace(): Promise<void> {
    const patience = sleep(MAX_WAIT_MS, 'late', { ref: false })
    if ((await Promise.race([Promise.allSettled(working), patience])) === 'late')
      throw new Error('The database is too busy to be compacted. Try again.')
    const copy = `${path}.new`
    try {
      await database.connect(async (connection) => {
        // The old file's log must never be replayed on the new one.
        await connection.run('CHECKPOINT')
        await copyDatabase(connection, path, copy)
      })
      await database.close()
      try {
        await rm(`${path}.wal`, { force: true })
        await rename(copy, path)
        await syncFolder(dirname(path))
      } finally {
        database = await reopen()
      }
    } finally {
      await rm(copy, { force: true })
    }
  }

  /** Another process may be looking at the file, to learn that the folder is in use. */
  async function reopen(tries = REOPEN.tries): Promise<Database> {
    try {
      return await openFile()
    } catch (error) {
      if (!(error instanceof StoreLockedError) || tries === 0) throw error
      return sleep(REOPEN.everyMs).then(() => reopen(tries - 1))
    }
  }

  const upkeep: Upkeep = {
    usage: () => connect(blocksOf),
    reclaim: () => connect(reclaim),
    copyTo: (file) => oneAtATime(() => connect((connection) => copyDatabase(connection, path, file))),
    compact: () =>
      oneAtATime(async () => {
        if (path === IN_MEMORY) return
        const replaced = replace().finally(() => {
          pause = undefined
        })
        pause = replaced.catch(() => undefined)
        await replaced
      }),
  }
  return { connect, upkeep, close: () => oneAtATime(() => database.close()) }
}

async function copyDatabase(connection: DuckDBConnection, path: string, target: string): Promise<void> {
  const { name } = await selectOne<{ name: string }>(connection, 'SELECT current_database() AS name')
  await writeOut(path, target, async (file) => {
    await connection.run(`ATTACH ${quoted(file)} AS duplicate (TYPE duckdb)`)
    try {
      await inTransaction(connection, () => connection.run(`COPY FROM DATABASE "${name}" TO duplicate`))
      await connection.run('CHECKPOINT duplicate')
    } finally {
      await connection.run('DETACH duplicate')
    }
  })
}

/** So that a rename outlasts a power cut. Windows cannot, and need not. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return
  const handle = await open(folder, 'r')
  await handle.sync().finally(() => handle.close())
}

function blocksOf(connection: DuckDBConnection): Promise<{ usedBytes: number; freeBytes: number }> {
  return selectOne(
    connection,
    `SELECT used_blocks * block_size AS used_bytes, free_blocks * block_size AS free_bytes
     FROM pragma_database_size() WHERE database_name = current_database()`,
  )
}

/** Deleted rows keep their blocks until much of their row group is gone, so each table counts by its share of live rows. */
async function reclaim(connection: DuckDBConnection): Promise<number> {
  // It gives way to a write that is under way, and the estimate holds without it.
  await connection.run('CHECKPOINT').catch((error: Error) => {
    if (!/Cannot CHECKPOINT/i.test(error.message)) throw error
  })
  const tables = await select<{ name: string; stored: number }>(
    connection,
    `SELECT table_name AS name, estimated_size AS stored FROM duckdb_tables()
     WHERE database_name = current_database() AND schema_name = 'internal' AND estimated_size > 0`,
  )
  let [all, live] = [0, 0]
  for (const { name, stored } of tables) {
    const { blocks, rows } = await selectOne<{ blocks: number; rows: number }>(
      connection,
      `SELECT count(DISTINCT block) AS blocks, (SELECT count(*) FROM internal.${name}) AS rows
       FROM (SELECT unnest(list_append(additional_block_ids, block_id)) AS block FROM pragma_storage_info('internal.${name}'))
       WHERE block >= 0`,
    )
    all += blocks
    live += blocks * Math.min(1, rows / stored)
  }
  const { usedBytes } = await blocksOf(connection)
  return all > 0 ? Math.round((usedBytes * live) / all) : usedBytes
}
