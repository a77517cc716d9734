import type { DuckDBConnection } from '@duckdb/node-api'
import { stableId } from '../ids.ts'
import { select } from './rows.ts'

/** Where a trace's derived rows and its spans are. */
export interface Located {
  traceId: string
  turnId: string
  revision: number
  firstSeq: number
  lastSeq: number
  isTied: boolean
}

/** Numbers are searched many times faster than text. Two ids may share a key, which only costs a second look. */
export function traceKey(traceId: string): number {
  return Number.parseInt(traceId.slice(0, 12), 16) + Number.parseInt(traceId.slice(-12), 16) || 0
}

export function circleKey(circle: string): number {
  return traceKey(stableId(circle))
}

/** DuckDB compares each row group with each item of a list, which pays only for short ones. */
const MOST_LISTED = 1000

/** A condition that lets DuckDB skip row groups. It may let other values between these through. */
export function among(column: string, values: number[]): string {
  const sorted = [...new Set(values)].sort((a, b) => a - b)
  if (sorted.length === 0) return 'false'
  const between = `${column} BETWEEN ${sorted[0]} AND ${sorted.at(-1)}`
  return sorted.length > MOST_LISTED ? between : `${between} AND ${column} IN (${sorted.join()})`
}

/** Those of these traces that have been derived. */
export async function locateTraces(connection: DuckDBConnection, traceIds: string[]): Promise<Located[]> {
  const near = await revisionsWith(connection, 'traces', 'trace_key', traceIds.map(traceKey))
  if (!near) return []
  return select(connection, `FROM internal.traces WHERE ${near} AND trace_id IN (SELECT unnest($traceIds))`, {
    traceIds,
  })
}

/** A condition for the revisions in which a table has any of these keys, or null if it has none. */
export async function revisionsWith(
  connection: DuckDBConnection,
  table: string,
  column: string,
  keys: number[],
): Promise<string | null> {
  if (keys.length === 0) return null
  const isWanted = keys.length === 1 ? '= $keys::BIGINT' : "IN (SELECT unnest(string_split($keys, ','))::BIGINT)"
  const sql = `SELECT DISTINCT revision FROM internal.${table} WHERE ${column} ${isWanted}`
  const hits = await select<{ revision: number }>(connection, sql, { keys: keys.join() })
  return hits.length > 0 ? atRevisionsOf(hits) : null
}

export function atRevisionsOf(rows: { revision: number | null }[]): string {
  return among(
    'revision',
    rows.flatMap(({ revision }) => revision ?? []),
  )
}
