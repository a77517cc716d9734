import type { Extent, Period } from '../buckets.ts'
import type { Parameters } from '../statement.ts'
import type { Connect } from './database.ts'
import { select } from './rows.ts'

export const IN_PROJECT = '($project IS NULL OR project = $project)'
const IN_PERIOD = 'start_time >= epoch_ms($from) AND start_time < epoch_ms($to)'

/** Those of some turns that began in one of the periods, each with its index as `period`. Takes `periodParameters`. */
export function byPeriod(turns: string): string {
  return `(
    SELECT t.*, period FROM (FROM ${turns} WHERE ${IN_PERIOD}) t
    ASOF JOIN (
      SELECT epoch_ms(unnest($froms)::BIGINT) AS begins, epoch_ms(unnest($tos)::BIGINT) AS ends,
        generate_subscripts($froms, 1) - 1 AS period) ON start_time >= begins
    WHERE start_time < ends)`
}

export function periodParameters(periods: readonly Period[]): Parameters {
  const [froms, tos] = [periods.map(({ from }) => from), periods.map(({ to }) => to)]
  return { from: Math.min(...froms), to: Math.max(...tos), froms: froms.map(String), tos: tos.map(String) }
}

const asTime = (ms: number): string => `epoch_ms(${Math.round(ms)})`

/** The index of the period that a value is in, or null. It searches by halves, which is far cheaper than a join. */
export function periodOf(column: string, periods: readonly Period[], literal = asTime): string {
  const sorted = periods
    .map((period, index) => ({ ...period, index }))
    .filter(({ from, to }) => from < to)
    .sort((a, b) => a.from - b.from)
  function search(some: typeof sorted): string {
    const half = some.length >> 1
    const middle = some[half]
    if (!middle) return 'NULL::INTEGER'
    if (half === 0)
      return `CASE WHEN ${column} >= ${literal(middle.from)} AND ${column} < ${literal(middle.to)} THEN ${middle.index} END`
    return `CASE WHEN ${column} < ${literal(middle.from)} THEN ${search(some.slice(0, half))} ELSE ${search(some.slice(half))} END`
  }
  return search(sorted)
}

/** A condition on `start_time`, from the first of some periods to the last. It lets DuckDB skip row groups. */
export function throughout(periods: readonly Period[]): string {
  const from = periods.reduce((least, one) => Math.min(least, one.from), Number.MAX_SAFE_INTEGER)
  const to = periods.reduce((most, one) => Math.max(most, one.to), from)
  return `start_time >= ${asTime(from)} AND start_time < ${asTime(to)}`
}

const MOST_RANGES = 8

/** Conditions that together cover the periods, each for a scan of its own: with an OR, DuckDB skips nothing. */
export function rangesOver(periods: readonly Period[]): string[] {
  return periods.length > MOST_RANGES ? [throughout(periods)] : periods.map((period) => throughout([period]))
}

export async function extentOf(connect: Connect, turns: string, parameters: Parameters): Promise<Extent | null> {
  const sql = `SELECT min(start_time) AS first, max(start_time) AS last FROM ${turns} WHERE ${IN_PERIOD} HAVING count(*) > 0`
  const [extent = null] = await connect((connection) => select<Extent>(connection, sql, parameters))
  return extent
}
