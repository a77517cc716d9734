import type { Each, Extent, Period } from '../buckets.ts'
import type { Connect } from './database.ts'
import { type Parameters, select } from './rows.ts'

export const IN_PROJECT = '($project IS NULL OR project = $project)'
export const IN_PERIOD = 'start_time >= epoch_ms($from) AND start_time < epoch_ms($to)'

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

/** Joins each period to its row, or to `empty` if the query gave none. */
export function withRows<Periods extends readonly Period[], Row>(
  periods: Periods,
  rows: (Row & { period: number })[],
  empty: Row,
): Each<Periods, Row> {
  const found = new Map(rows.map(({ period, ...row }) => [period, row]))
  return periods.map((period, index) => ({ ...period, ...(found.get(index) ?? empty) })) as Each<Periods, Row>
}

export async function extentOf(connect: Connect, turns: string, parameters: Parameters): Promise<Extent | null> {
  const sql = `SELECT min(start_time) AS first, max(start_time) AS last FROM ${turns} WHERE ${IN_PERIOD} HAVING count(*) > 0`
  const [extent = null] = await connect((connection) => select<Extent>(connection, sql, parameters))
  return extent
}
