import { isDeepStrictEqual } from 'node:util'
import type { DuckDBConnection } from '@duckdb/node-api'
import { groupBy } from '../group.ts'
import { type Joiner, MAX_PAUSE_MS, type Place, type Tie } from '../ties.ts'
import { atRevisionsOf, circleKey, revisionsWith } from './locate.ts'
import { select } from './rows.ts'
import { loadTraces, type StoredTrace, tracesOfTurns } from './traces.ts'

export type PlacedTie = Tie & Place

/** The traces of one turn, with the one that names it first. */
export interface Gathered {
  turnId: string
  traces: [StoredTrace, ...StoredTrace[]]
  ties: PlacedTie[]
}

/** Of the traces that share a common key, such as that of a greeting, only so many on either side in time are weighed. */
const NEAREST = 200

const circlesNear = (changed: string): string => `
  WITH wanted AS (SELECT unnest($keys) AS key, unnest($firsts)::DOUBLE AS first, unnest($lasts)::DOUBLE AS last),
  sharing AS (
    SELECT circle, key, time - least(greatest(time, first), last) AS gap
    FROM (
      SELECT circle, epoch_ms(start_time) AS time, unnest(keys) AS key FROM internal.ties
      WHERE start_time BETWEEN epoch_ms($from) AND epoch_ms($to))
    JOIN wanted USING (key)
    QUALIFY gap = 0 OR row_number() OVER (PARTITION BY key, sign(gap) ORDER BY abs(gap)) <= ${NEAREST})
  SELECT circle FROM sharing UNION SELECT circle FROM internal.ties WHERE ${changed} AND trace_id IN (SELECT unnest($traceIds))`

/**
 * Places the traces that have changed, and gathers every turn that this touches: their own, and those that gained or
 * lost a trace or moved to another session.
 */
export async function gatherTurns(
  connection: DuckDBConnection,
  changed: StoredTrace[],
  joiner: Joiner,
): Promise<Gathered[]> {
  const fresh = changed.flatMap(({ spans }) => joiner.tieOf(spans) ?? [])
  if (fresh.length === 0 && !changed.some(({ isTied }) => isTied))
    return changed.map((trace) => ({ turnId: trace.traceId, traces: [trace], ties: [] }))

  const changedIds = new Set(changed.map(({ traceId }) => traceId))
  const stored = await readRelatives(connection, fresh, changed)
  const ties = [...stored.filter(({ traceId }) => !changedIds.has(traceId)), ...fresh]
  const places = joiner.place(ties)
  const turnOf = (traceId: string): string => places.get(traceId)?.turnId ?? traceId

  const touched = new Set([...changedIds].map(turnOf))
  for (const { traceId, turnId, circle, isOver } of stored) {
    if (changedIds.has(traceId) || !isDeepStrictEqual({ turnId, circle, isOver }, places.get(traceId)))
      touched.add(turnId).add(turnOf(traceId))
  }
  const others = ties.filter(({ traceId }) => !changedIds.has(traceId) && touched.has(turnOf(traceId)))
  // What has arrived for these since waits for its own batch, where their ties are made anew.
  const unchanged = await loadTraces(
    connection,
    others.map(({ traceId }) => traceId),
    'derived',
  )

  const tiesOfTurn = groupBy(ties, ({ traceId }) => turnOf(traceId))
  return [...groupBy([...changed, ...unchanged], ({ traceId }) => turnOf(traceId))].map(([turnId, traces]) => ({
    turnId,
    traces: namerFirst(traces, turnId),
    ties: (tiesOfTurn.get(turnId) ?? []).map((tie) => ({ ...tie, ...(places.get(tie.traceId) as Place) })),
  }))
}

/** Turns as they were last derived. */
export async function loadTurns(connection: DuckDBConnection, turnIds: string[]): Promise<Gathered['traces'][]> {
  const traces = await loadTraces(connection, await tracesOfTurns(connection, turnIds), 'derived')
  return [...groupBy(traces, ({ turnId }) => turnId)].map(([turnId, own]) => namerFirst(own, turnId))
}

function namerFirst(traces: Gathered['traces'], turnId: string | null): Gathered['traces'] {
  const rank = ({ traceId }: StoredTrace): number => (traceId === turnId ? 0 : 1)
  return traces.sort((a, b) => rank(a) - rank(b) || a.firstSeq - b.firstSeq)
}

async function readRelatives(connection: DuckDBConnection, ties: Tie[], changed: StoredTrace[]): Promise<PlacedTie[]> {
  const uses = groupBy(
    ties
      .flatMap(({ keys, startTime }) => keys.map((key) => ({ key, startTime })))
      .sort((a, b) => a.startTime - b.startTime),
    ({ key }) => key,
  )
  const times = ties.map(({ startTime }) => Math.round(startTime)).sort((a, b) => a - b)
  const near = await select<{ circle: string }>(connection, circlesNear(atRevisionsOf(changed)), {
    traceIds: changed.map(({ traceId }) => traceId),
    keys: [...uses.keys()],
    firsts: [...uses.values()].map(([first]) => String(first.startTime)),
    lasts: [...uses.values()].map((all) => String(all.at(-1)?.startTime)),
    from: (times[0] ?? 0) - MAX_PAUSE_MS,
    to: (times.at(-1) ?? 0) + MAX_PAUSE_MS,
  })
  // A circle can be of any age.
  const circles = [...new Set([...near.map(({ circle }) => circle), ...uses.keys()])]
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
