import type { DuckDBConnection } from '@duckdb/node-api'
import { refuseOutcomes } from '../../door/hints.ts'
import { execute, selectOne } from '../rows.ts'
import { VIEWS } from '../views.ts'

/** Shadows views, for this connection only, with ones that hold just the given turns. */
export async function narrowViews(connection: DuckDBConnection, views: string[], turnIds: string[]): Promise<void> {
  refuseOutcomes(views)
  await execute(
    connection,
    'CREATE TEMP TABLE chosen AS FROM internal.traces WHERE turn_id IN (SELECT unnest($turnIds))',
    { turnIds },
  )
  const { revision, seq } = await selectOne<{ revision: number; seq: number }>(
    connection,
    'SELECT coalesce(min(revision), 0) AS revision, coalesce(min(first_seq), 0) AS seq FROM chosen',
  )
  const ofTurns = 'turn_id IN (SELECT turn_id FROM temp.chosen)'
  for (const view of views) {
    // The bounds on revision and seq are what lets DuckDB skip the rest of each table.
    const narrowed = VIEWS[view]?.replace(/internal\.(\w+)/g, (table, name) => {
      if (view === 'sessions' && name !== 'turns') return table
      const ofSessions = `(project, session_id) IN (SELECT (project, session_id) FROM internal.turns WHERE ${ofTurns})`
      const condition =
        view === 'sessions' ? ofSessions : name === 'spans' ? `seq >= ${seq}` : `revision >= ${revision} AND ${ofTurns}`
      return `(FROM ${table} WHERE ${condition})`
    })
    const columns = view === 'sessions' ? '* EXCLUDE (findings)' : '*'
    // The limit keeps the rule's own conditions from being tried on other turns' rows, where they could fail.
    await connection.run(
      `CREATE TEMP VIEW ${view} AS SELECT ${columns} FROM (${narrowed}) LIMIT ${Number.MAX_SAFE_INTEGER}`,
    )
  }
}
