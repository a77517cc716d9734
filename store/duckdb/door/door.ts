import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit, { type LimitFunction } from 'p-limit'
import { type SqlDoor, SqlError, type SqlLimits, type SqlResult } from '../../sql.ts'
import type { Connect } from '../database.ts'
import { selectOne } from '../rows.ts'
import { checkParseTree } from './check.ts'
import { explain } from './hints.ts'
import { columnNames, readCapped } from './results.ts'
import { readSchema } from './schema.ts'
import { narrowViews } from './scope.ts'
import { fenceViews } from './without.ts'

/** Shadows the views that a statement names. */
type Prepare = (connection: DuckDBConnection, views: string[]) => Promise<void>

interface RunOptions {
  turnIds?: string[]
  signal?: AbortSignal | undefined
  /** Connections that lack some rows, in place of the door's own. */
  narrower?: Connect | undefined
}

export interface DuckDBDoor extends SqlDoor {
  /** The same door, with the same slots, to less of the data. */
  through(narrower: Connect): SqlDoor
  interruptAll(): void
}

export function createSqlDoor(connect: Connect, limits: SqlLimits): DuckDBDoor {
  // The engine has a slot of its own, so that people's queries never keep a rule waiting.
  const callers = { user: pLimit(limits.running), engine: pLimit(1) }
  const closing = new AbortController()
  const busy = (): SqlError => new SqlError('too many queries are running', 'Try again in a few seconds.', 'busy')
  const tooSlow = (timeMs: number): SqlError =>
    new SqlError(
      `the query was stopped after ${timeMs / 1000} s`,
      'Narrow it by project and start_time, or aggregate before you join.',
      'timeout',
    )

  async function run(sql: string, slots: LimitFunction, { turnIds, signal, narrower }: RunOptions): Promise<SqlResult> {
    if (sql.length > limits.statementLength) {
      throw new SqlError(`the statement is over ${limits.statementLength} characters`, 'Send a shorter one.')
    }
    // DuckDB's C interface would end the text there, and run something other than what was sent.
    if (sql.includes('\0')) throw new SqlError('the statement holds a NUL character', 'Write it as chr(0).')
    if (slots.pendingCount >= limits.waiting) throw busy()

    const timeMs = turnIds ? limits.ruleTimeMs : limits.timeMs
    // The caller gets its answer at the deadline. The slot stays taken until DuckDB has really stopped.
    return new Promise((resolve, reject) => {
      const deadline = new AbortController()
      let started = false
      const timer = setTimeout(() => {
        deadline.abort()
        reject(started ? tooSlow(timeMs) : busy())
      }, timeMs)
      const stopped = (): boolean => [deadline.signal, closing.signal, signal].some((one) => one?.aborted)
      slots(() => {
        if (stopped()) throw busy()
        started = true
        const attempt = (prepare?: Prepare): Promise<SqlResult> =>
          (narrower ?? connect)((connection) =>
            interruptWhen(stopped, connection, checkAndRun(connection, sql, limits, prepare)),
          )
        if (turnIds) return attempt((connection, views) => narrowViews(connection, views, turnIds))
        if (!narrower) return attempt()
        // The first error may be about a row that was to be left out, so only the second is told.
        return attempt().catch(() => (stopped() ? Promise.reject(tooSlow(timeMs)) : attempt(fenceViews)))
      })
        .then(resolve, reject)
        .finally(() => clearTimeout(timer))
    })
  }

  const through = (narrower?: Connect): SqlDoor => ({
    schema: () => connect(readSchema),
    run: (sql, signal) => run(sql, callers.user, { signal, narrower }),
    viewsIn: (sql) => connect((connection) => check(connection, sql)),
    runOnTurns: (sql, turnIds, caller) => run(sql, callers[caller], { turnIds, narrower }),
  })
  return { ...through(), through, interruptAll: () => closing.abort() }
}

/** Keeps interrupting, since an interrupt that falls between two statements is forgotten. */
function interruptWhen<Result>(
  stopped: () => boolean,
  connection: DuckDBConnection,
  work: Promise<Result>,
): Promise<Result> {
  const watch = setInterval(() => stopped() && connection.interrupt(), 25)
  return work.finally(() => clearInterval(watch))
}

async function check(connection: DuckDBConnection, sql: string): Promise<string[]> {
  const { tree } = await selectOne<{ tree: string }>(connection, 'SELECT json_serialize_sql($sql::VARCHAR) AS tree', {
    sql,
  })
  return checkParseTree(JSON.parse(tree))
}

async function checkAndRun(
  connection: DuckDBConnection,
  sql: string,
  limits: SqlLimits,
  prepare?: Prepare,
): Promise<SqlResult> {
  const columns = new Map<string, string[]>()
  try {
    const views = await check(connection, sql)
    await prepare?.(connection, views)
    // A second guard, in case a write gets past the check. Closing the connection ends the transaction.
    await connection.run('BEGIN TRANSACTION READ ONLY')
    for (const view of views) columns.set(view, await columnNames(connection, `FROM ${view}`))
    return await readCapped(connection, sql, limits)
  } catch (error) {
    throw error instanceof SqlError ? error : explain(error instanceof Error ? error.message : String(error), columns)
  }
}
