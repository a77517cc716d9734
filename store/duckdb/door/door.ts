import type { DuckDBConnection } from '@duckdb/node-api'
import { tooSlow } from '../../door/hints.ts'
import { createSlots } from '../../door/slots.ts'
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

export interface DuckDBDoor extends SqlDoor {
  /** The same door, with the same slots, to less of the data. */
  through(narrower: Connect): SqlDoor
  interruptAll(): void
}

export function createSqlDoor(connect: Connect, limits: SqlLimits): DuckDBDoor {
  const slots = createSlots(limits)

  /** `narrower` lends connections that lack some rows, in place of the door's own. */
  function through(narrower?: Connect): SqlDoor {
    const attempt = (sql: string, stop: AbortSignal, prepare?: Prepare): Promise<SqlResult> =>
      (narrower ?? connect)((connection) =>
        interruptWhen(stop, connection, checkAndRun(connection, sql, limits, prepare)),
      )
    return {
      dialect: 'duckdb',
      schema: () => connect(readSchema),
      viewsIn: (sql) => connect((connection) => check(connection, sql)),
      run: (sql, signal) =>
        slots.run({ sql, caller: 'user', timeMs: limits.timeMs, signal }, (stop) => {
          if (!narrower) return attempt(sql, stop)
          // The first error may be about a row that was to be left out, so only the second is told.
          return attempt(sql, stop).catch(() =>
            stop.aborted ? Promise.reject(tooSlow(limits.timeMs)) : attempt(sql, stop, fenceViews),
          )
        }),
      runOnTurns: (sql, turnIds, caller) =>
        slots.run({ sql, caller, timeMs: limits.ruleTimeMs }, (stop) =>
          attempt(sql, stop, (connection, views) => narrowViews(connection, views, turnIds)),
        ),
    }
  }
  return { ...through(), through, interruptAll: slots.stopAll }
}

/** Keeps interrupting, since an interrupt that falls between two statements is forgotten. */
function interruptWhen<Result>(
  stop: AbortSignal,
  connection: DuckDBConnection,
  work: Promise<Result>,
): Promise<Result> {
  const watch = setInterval(() => stop.aborted && connection.interrupt(), 25)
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
