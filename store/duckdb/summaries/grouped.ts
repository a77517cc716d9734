import type { DuckDBConnection } from '@duckdb/node-api'
import { selectOne } from '../rows.ts'
import type { Summary } from './summary.ts'

interface Grouping {
  table: string
  /** The group of a row of internal.turns. */
  key: string
  /** Gives the groups of the turns derived after a revision, and any that they are likely to have left. */
  touched(since: number): string
  /** Replaces the rows of the groups in the table `dirty`. Their turns are either summed up there already, or past `since`. */
  redo(connection: DuckDBConnection, since: number): Promise<void>
}

/**
 * A summary of groups of turns, each with their number as `all_turns`. A group changes either by a turn with a new
 * revision, or by losing turns, which shows in its number. So whoever deletes turns need not know of it.
 */
export function grouped({ table, key, touched, redo }: Grouping): Summary {
  const miscounted = `
    SELECT key, count(*) AS turns FROM (
      SELECT ${key} AS key, 1 AS counted FROM internal.turns UNION ALL SELECT key, -all_turns FROM internal.${table})
    GROUP BY key HAVING sum(counted) <> 0`
  return {
    table,
    async update(connection, since) {
      await connection.run(`CREATE OR REPLACE TEMP TABLE dirty AS ${touched(since)}`)
      await redo(connection, since)
      const { isWhole } = await selectOne<{ isWhole: boolean }>(
        connection,
        `SELECT coalesce(sum(all_turns), 0) = (SELECT count(*) FROM internal.turns) AS is_whole FROM internal.${table}`,
      )
      if (isWhole) return
      await connection.run(`CREATE OR REPLACE TEMP TABLE dirty AS ${miscounted}`)
      await redo(connection, 0)
    },
  }
}
