import type { DuckDBConnection } from '@duckdb/node-api'
import { type Gathered, namerFirst, type PlacedTie, type Relatives } from '../gathering.ts'
import { groupBy } from '../group.ts'
import { atRevisionsOf, circleKey, revisionsWith } from './locate.ts'
import { select } from './rows.ts'
import { loadTraces, type StoredTrace, tracesOfTurns } from './traces.ts'

const circlesNear = (changed: string): string => `
  WITH wanted AS (SELECT unnest($keys) AS key, unnest($firsts)::DOUBLE AS first, unnest($lasts)::DOUBLE AS last),
  sharing AS (
    SELECT circle, key, time - least(greatest(time, first), last) AS gap
    FROM (
      SELECT circle, epoch_ms(start_time) AS time, unnest(keys) AS key FROM internal.ties
      WHERE start_time BETWEEN epoch_ms($from) AND epoch_ms($to))
    JOIN wanted USING (key)
    QUALIFY gap = 0 OR row_number() OVER (PARTITION BY key, sign(gap) ORDER BY abs(gap)) <= $nearest)
  SELECT circle FROM sharing UNION SELECT circle FROM internal.ties WHERE ${changed} AND trace_id IN (SELECT unnest($traceIds))`

/** Turns as they were last derived. */
export async function loadTurns(
  connection: DuckDBConnection,
  turnIds: string[],
): Promise<Gathered<StoredTrace>['traces'][]> {
  const traces = await loadTraces(connection, await tracesOfTurns(connection, turnIds), 'derived')
  return [...groupBy(traces, ({ turnId }) => turnId)].map(([turnId, own]) => namerFirst(own, turnId))
}

export async function readRelatives(
  connection: DuckDBConnection,
  query: Relatives,
  changed: StoredTrace[],
): Promise<PlacedTie[]> {
  const near = await select<{ circle: string }>(connection, circlesNear(atRevisionsOf(changed)), query)
  // A circle can be of any age.
  const circles = [...new Set([...near.map(({ circle }) => circle), ...query.keys])]
  const revisions = await revisionsWith(connection, 'ties', 'circle_key', circles.map(circleKey))
  if (!revisions) return []
  const rows = await select<Omit<PlacedTie, 'clues'> & { clues: string }>(
    connection,
    `SELECT trace_id, turn_id, circle, is_over, start_time, keys, clues FROM internal.ties
     WHERE ${revisions} AND circle IN (SELECT unnest($circles))`,
    { circles },
  )
  return rows.map((row) => ({ ...row, clues: JSON.parse(row.clues) }))
}
