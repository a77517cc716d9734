import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit from 'p-limit'
import type { Connect } from '../database.ts'
import { execute, inTransaction, selectOne, transactional } from '../rows.ts'
import { FIGURE_SLICES } from './figures.ts'
import { GAP_SLICES } from './gaps.ts'
import { createReuse } from './reuse.ts'
import { SESSION_TOTALS } from './sessions.ts'
import { STRUCK_TURNS } from './struck.ts'
import type { Summary } from './summary.ts'

export const ALL = [STRUCK_TURNS, FIGURE_SLICES, SESSION_TOTALS, GAP_SLICES]
/** With nobody reading, summaries are left to fall this many spans behind, so that they are made in bulk. */
const MOST_SPANS_BEHIND = 100_000
/** Under full load a write waits for checkpoints, so pages are read without waiting for one. */
const LAG_MS = { refresh: 2000, most: 5000 }

export interface Summaries {
  /** Lends a connection in a transaction, in which these have all that was derived before the call. */
  reading(...wanted: Summary[]): Connect
  /**
   * For a page's answer, which depends on nothing but the store and a key, and is kept until the store changes.
   * While scanning runs without a pause, the summaries may be a few seconds behind.
   */
  reusing(...wanted: Summary[]): Reuse
  /** For when scanning has nothing to do, so that the next reader has little to wait for. */
  catchUp(derivedThrough: number): void
}

type Reuse = <Result>(key: unknown[], work: (connection: DuckDBConnection) => Promise<Result>) => Promise<Result>

type Standing = { revision: number; seq: number; stamp: string; since: number | null; isCurrent: boolean | null }

export function createSummaries(connect: Connect): Summaries {
  const oneAtATime = pLimit(1)
  const waiting = new Map<Summary, Promise<void>>()
  /** When the last refresh that succeeded began. */
  const freshAt = new Map<Summary, number>()
  let [caughtUpTo, idleAt] = [0, 0]

  /** Callers share a refresh that has not begun yet. */
  function refresh(summary: Summary): Promise<void> {
    const refreshed =
      waiting.get(summary) ??
      oneAtATime(async () => {
        waiting.delete(summary)
        const began = performance.now()
        await connect((connection) => inTransaction(connection, () => bringUpToDate(connection, summary)))
        freshAt.set(summary, began)
      })
    waiting.set(summary, refreshed)
    return refreshed
  }

  /** A full disk takes no commit, and the pages must still open. */
  const withoutSaving = <Result>(
    wanted: Summary[],
    work: (connection: DuckDBConnection) => Promise<Result>,
  ): Promise<Result> =>
    oneAtATime(() =>
      connect(async (connection) => {
        await connection.run('BEGIN')
        try {
          for (const summary of wanted) await bringUpToDate(connection, summary)
          return await work(connection)
        } finally {
          await connection.run('ROLLBACK')
        }
      }),
    )

  const reading: Summaries['reading'] =
    (...wanted) =>
    (work) =>
      Promise.all(wanted.map(refresh)).then(
        () => transactional(connect)(work),
        () => withoutSaving(wanted, work),
      )
  const reuse = createReuse(connect)

  // A reader tries again, and is told what went wrong.
  const refreshLater = (summary: Summary): void => void refresh(summary).catch(() => undefined)
  const isNewerThan = (ms: number, summary: Summary): boolean =>
    (freshAt.get(summary) ?? 0) > Math.max(idleAt, performance.now() - ms)

  function readingBehind(wanted: Summary[]): Connect {
    const tooOld = wanted.filter((summary) => !isNewerThan(LAG_MS.most, summary))
    for (const summary of wanted) if (!isNewerThan(LAG_MS.refresh, summary)) refreshLater(summary)
    return reading(...tooOld)
  }

  return {
    reading,
    reusing:
      (...wanted) =>
      (key, work) =>
        reuse(key, (isPending) => (isPending ? readingBehind(wanted) : reading(...wanted))(work)),
    catchUp(derivedThrough) {
      idleAt = performance.now()
      caughtUpTo ||= derivedThrough
      if (derivedThrough - caughtUpTo < MOST_SPANS_BEHIND) return
      caughtUpTo = derivedThrough
      for (const summary of ALL) refreshLater(summary)
    },
  }
}

async function bringUpToDate(connection: DuckDBConnection, { table, stamp = "''", update }: Summary): Promise<void> {
  // Keys are DuckDB's hashes, which another version of it may compute otherwise.
  const { since, isCurrent, ...now } = await selectOne<Standing>(
    connection,
    `SELECT now.*, was.revision AS since, was.revision = now.revision AND was.stamp = now.stamp AS is_current
     FROM (
       SELECT revision, derived_through AS seq, concat_ws(' ', (SELECT count(*) FROM internal.turns), ${stamp}) AS stamp
       FROM internal.progress) now
     LEFT JOIN (FROM internal.summarised WHERE name = '${table}' AND engine = version()) was ON true`,
  )
  if (isCurrent) return
  if (since === null) await connection.run(`DELETE FROM internal.${table}`)
  await update(connection, since ?? 0)
  await connection.run(`DELETE FROM internal.summarised WHERE name = '${table}'`)
  await execute(
    connection,
    `INSERT INTO internal.summarised VALUES ('${table}', $revision, $seq, $stamp, version())`,
    now,
  )
}
