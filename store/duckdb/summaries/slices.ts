import type { DuckDBConnection } from '@duckdb/node-api'
import { HOUR, type Period } from '../../buckets.ts'
import { atRevisionsOf } from '../locate.ts'
import { periodOf, rangesOver } from '../periods.ts'
import { select } from '../rows.ts'
import { grouped } from './grouped.ts'
import type { Chosen, Summary } from './summary.ts'

/** Every time zone's hours begin on a quarter. */
export const SLICE_MS = HOUR / 4
const SLICE = `(epoch_us(start_time) // ${SLICE_MS * 1000})`
/** Bounds the memory that catching up takes. */
const TURNS_AT_ONCE = 100_000

/** A summary of the turns that began in each quarter of an hour. */
export interface Sliced extends Summary {
  rows(chosen: Chosen): string
}

export function sliced(table: string, rows: Sliced['rows']): Sliced {
  async function redo(connection: DuckDBConnection): Promise<void> {
    await connection.run(`DELETE FROM internal.${table} WHERE key IN (SELECT key FROM dirty)`)
    const parts = await select<{ keys: number[] }>(
      connection,
      `SELECT list(key) AS keys FROM (SELECT key, sum(turns) OVER (ORDER BY key) // ${TURNS_AT_ONCE} AS part FROM dirty)
       GROUP BY part ORDER BY part`,
    )
    for (const { keys } of parts) {
      const periods = keys.map((key) => ({ from: key * SLICE_MS, to: (key + 1) * SLICE_MS }))
      const chosen = await choose(connection, `${SLICE} IN (${keys.join()})`, SLICE, periods)
      if (chosen) await connection.run(`INSERT INTO internal.${table} BY NAME ${rows(chosen)}`)
    }
  }
  const touched = (since: number): string =>
    `SELECT ${SLICE} AS key, count(*) AS turns FROM internal.turns WHERE revision > ${since} GROUP BY key`
  return { ...grouped({ table, key: SLICE, touched, redo }), rows }
}

/** The turns that meet a condition. `periods`, if they are known, hold them all. */
export async function choose(
  connection: DuckDBConnection,
  condition: string,
  key: string,
  periods?: Period[],
): Promise<Chosen | null> {
  const scans = (periods ? rangesOver(periods) : ['true']).map(
    (range) => `SELECT DISTINCT revision FROM internal.turns WHERE ${range} AND ${condition}`,
  )
  const found = await select<{ revision: number }>(connection, scans.join(' UNION ALL '))
  if (found.length === 0) return null
  const near = atRevisionsOf(found)
  return { near, turns: `(SELECT *, ${key} AS key FROM internal.turns WHERE ${near} AND ${condition})` }
}

/**
 * A relation with the summary's rows for some periods, where `key` is the period's index. What does not fill a slice,
 * at their ends, is summed up from the turns.
 */
export async function slicesIn(
  connection: DuckDBConnection,
  { table, rows }: Sliced,
  periods: readonly Period[],
): Promise<string> {
  const whole = periods.map(({ from, to }) => ({ from: Math.ceil(from / SLICE_MS), to: Math.floor(to / SLICE_MS) }))
  const ends = periods.flatMap(({ from, to }) => {
    const head = Math.min(to, Math.ceil(from / SLICE_MS) * SLICE_MS)
    const tail = Math.max(head, Math.floor(to / SLICE_MS) * SLICE_MS)
    return [
      { from, to: head },
      { from: tail, to },
    ].filter((end) => end.from < end.to)
  })
  const key = periodOf('start_time', periods)
  const rest = ends.length > 0 && (await choose(connection, `${periodOf('start_time', ends)} IS NOT NULL`, key, ends))
  return `(
    FROM (SELECT * REPLACE (${periodOf('key', whole, String)} AS key) FROM internal.${table}) WHERE key IS NOT NULL
    ${rest ? `UNION ALL BY NAME (${rows(rest)})` : ''})`
}
