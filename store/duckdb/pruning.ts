import type { DuckDBConnection } from '@duckdb/node-api'
import { OF_TURNS } from './fragments.ts'
import { execute, inTransaction, select, selectOne } from './rows.ts'

/** Asked of the schema, so that no new table can be forgotten. */
function tablesWith(connection: DuckDBConnection, column: string): Promise<{ name: string; hasRevision: boolean }[]> {
  return select(
    connection,
    `SELECT table_name AS name, bool_or(column_name = 'revision') AS has_revision FROM duckdb_columns()
     WHERE database_name = current_database() AND schema_name = 'internal'
     GROUP BY table_name HAVING bool_or(column_name = $column) ORDER BY table_name`,
    { column },
  )
}

/** All or nothing. The ranges of `seq` and `revision` spare it the reading of whole tables. */
export async function removeTurns(connection: DuckDBConnection, turnIds: string[]): Promise<void> {
  if (turnIds.length === 0) return
  await inTransaction(connection, async () => {
    const { first, last, since, until } = await selectOne<Record<'first' | 'last' | 'since' | 'until', number | null>>(
      connection,
      `SELECT min(first_seq) AS first, max(last_seq) AS last, min(revision) AS since, max(revision) AS until
       FROM internal.traces WHERE ${OF_TURNS}`,
      { turnIds },
    )
    const ofTraces = `trace_id IN (SELECT trace_id FROM internal.traces WHERE revision BETWEEN $since AND $until AND ${OF_TURNS})`
    const ranges = { turnIds, since, until }
    await execute(connection, `DELETE FROM internal.spans WHERE seq BETWEEN $first AND $last AND ${ofTraces}`, {
      ...ranges,
      first,
      last,
    })
    // Those that wait to be derived would bring a piece of the turn back.
    const { derivedThrough } = await selectOne<{ derivedThrough: number }>(connection, 'FROM internal.progress')
    await execute(connection, `DELETE FROM internal.spans WHERE seq > $derivedThrough AND ${ofTraces}`, {
      ...ranges,
      derivedThrough,
    })
    for (const { name, hasRevision } of await tablesWith(connection, 'turn_id')) {
      const within = hasRevision ? 'revision BETWEEN $since AND $until AND' : ''
      const sql = `DELETE FROM internal.${name} WHERE ${within} ${OF_TURNS}`
      await execute(connection, sql, hasRevision ? ranges : { turnIds })
    }
  })
}

export async function keepLatest(connection: DuckDBConnection, count: number): Promise<void> {
  const old = await select<{ turnId: string }>(
    connection,
    'SELECT turn_id FROM internal.traces GROUP BY turn_id ORDER BY max(last_seq) DESC OFFSET $count',
    { count },
  )
  await removeTurns(
    connection,
    old.map(({ turnId }) => turnId),
  )
}
