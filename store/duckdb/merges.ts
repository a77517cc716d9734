import type { DuckDBConnection } from '@duckdb/node-api'
import { mergesOf, movedTurns, RECORD_KEYS } from '../deriving.ts'
import type { Gathered } from '../gathering.ts'
import { execute } from './rows.ts'

/**
 * A late trace can make a turn part of another. Its rules' findings go, and what people and models said of it moves
 * along, unless they said the same of the other.
 */
export async function followMerges(connection: DuckDBConnection, turns: Gathered[]): Promise<void> {
  const merges = mergesOf(turns)
  if (merges.length === 0) return
  const olds = merges.map(({ from }) => from)
  await execute(connection, 'DELETE FROM internal.findings WHERE model IS NULL AND turn_id IN (SELECT unnest($olds))', {
    olds,
  })
  for (const [table, key] of Object.entries(RECORD_KEYS)) {
    await execute(
      connection,
      `UPDATE internal.${table} r SET turn_id = moved.new FROM (
         SELECT r.rowid AS row, new FROM internal.${table} r
         JOIN (SELECT unnest($olds) AS old, unnest($news) AS new UNION SELECT unnest($news), unnest($news)) ON turn_id = old
         QUALIFY row_number() OVER (PARTITION BY ${['new', ...key].join()} ORDER BY old <> new, old) = 1) moved
       WHERE r.rowid = moved.row AND r.turn_id <> moved.new`,
      { olds, news: merges.map(({ into }) => into) },
    )
  }
}

/** A finding's id comes from its turn's. After a merge a mark goes to the finding of the same rule on the same spans. */
export async function followMarks(connection: DuckDBConnection, turns: Gathered[]): Promise<void> {
  const turnIds = movedTurns(turns)
  if (turnIds.length === 0) return
  await execute(
    connection,
    `UPDATE internal.marks m SET finding_id = moved.new FROM (
       SELECT DISTINCT ON (f.finding_id) m.finding_id AS old, f.finding_id AS new
       FROM internal.marks m JOIN internal.findings f USING (turn_id, rule)
       WHERE turn_id IN (SELECT unnest($turnIds)) AND list_has_any(m.span_ids, f.span_ids)
         AND m.finding_id NOT IN (SELECT finding_id FROM internal.findings)
         AND f.finding_id NOT IN (SELECT finding_id FROM internal.marks)) moved
     WHERE m.finding_id = moved.old`,
    { turnIds },
  )
}
