import type { DuckDBConnection } from '@duckdb/node-api'
import type { Extent, Period } from '../buckets.ts'
import { withRows } from '../buckets.ts'
import {
  type Breakdown,
  type CallFigures,
  type Figures,
  MOST_TURNS_RANKED,
  NO_TURNS,
  type Overview,
  type Scope,
} from '../overview.ts'
import { FLAGS } from './fragments.ts'
import { IN_PROJECT, periodOf, throughout } from './periods.ts'
import { select } from './rows.ts'
import { type Histogram, histogramsBy, percentileOf } from './summaries/durations.ts'
import { FIGURE_SLICES } from './summaries/figures.ts'
import { SESSION_TOTALS } from './summaries/sessions.ts'
import { choose, SLICE_MS, slicesIn } from './summaries/slices.ts'
import { STRUCK_TURNS } from './summaries/struck.ts'
import type { Summaries } from './summaries/upkeep.ts'

const FLAGGED = `internal.struck_turns WHERE is_agent AND ${IN_PROJECT} AND key IN (SELECT hash(turn_id) FROM ${FLAGS})`

const SPENDING = `sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, round(sum(cost_usd), 12) AS cost_usd,
  coalesce(sum(unpriced_tokens), 0) AS unpriced_tokens, coalesce(sum(uncounted_calls), 0) AS uncounted_calls`

export function createOverview({ reusing }: Summaries): Overview {
  const withFlags = reusing(FIGURE_SLICES, STRUCK_TURNS)
  const withSessions = reusing(FIGURE_SLICES, STRUCK_TURNS, SESSION_TOTALS)
  return {
    extent: (scope) => reusing(FIGURE_SLICES)(['extent', scope], (connection) => readExtent(connection, scope)),
    async figures(project, periods) {
      const rows = await withSessions(['figures', project, periods], (connection) =>
        readFigures(connection, project ?? null, periods),
      )
      return withRows(periods, rows, NO_TURNS)
    },
    tools: (scope, limit) =>
      withFlags(['tools', scope, limit], (connection) => breakDown(connection, 'tool', scope, limit)),
    models: (scope, limit) =>
      withFlags(['models', scope, limit], (connection) => breakDown(connection, 'model', scope, limit)),
  }
}

/** The turns themselves are read only where an end of the period cuts through a slice. */
async function readExtent(connection: DuckDBConnection, { project, from, to }: Scope): Promise<Extent | null> {
  const ends = [
    { from, to: Math.min(to, from + SLICE_MS) },
    { from: Math.max(from, to - SLICE_MS), to },
  ]
  const [extent = null] = await select<Extent>(
    connection,
    `SELECT min(first_time) AS first, max(last_time) AS last FROM (
       SELECT first_time, last_time FROM internal.figure_slices
       WHERE ${IN_PROJECT} AND first_time >= epoch_ms($from) AND last_time < epoch_ms($to)
       ${ends.map((end) => `UNION ALL SELECT start_time, start_time FROM internal.turns WHERE is_agent AND ${IN_PROJECT} AND ${throughout([end])}`).join(' ')})
     HAVING count(*) > 0`,
    { project: project ?? null, from, to },
  )
  return extent
}

async function readFigures(
  connection: DuckDBConnection,
  project: string | null,
  periods: readonly Period[],
): Promise<(Figures & { period: number })[]> {
  const at = (column: string): string => periodOf(column, periods)
  const slices = `(FROM ${await slicesIn(connection, FIGURE_SLICES, periods)} WHERE kind = 'turn' AND turns > 0 AND ${IN_PROJECT})`
  const rows = await select<Figures & { period: number } & Nullable<Histogram>>(
    connection,
    `WITH slices AS MATERIALIZED ${slices},
     totals AS (SELECT key, sum(turns) AS turns, ${SPENDING} FROM slices GROUP BY key),
     flags AS (SELECT ${at('start_time')} AS key, count(*) AS flagged_turns FROM (FROM ${FLAGGED}) GROUP BY 1),
     sessions AS (${countSessions(periods)})
     SELECT key AS period, totals.* EXCLUDE (key), coalesce(sessions, 0) AS sessions, coalesce(flagged_turns, 0) AS flagged_turns, bins, counts
     FROM totals LEFT JOIN flags USING (key) LEFT JOIN sessions USING (key) LEFT JOIN ${histogramsBy('key', 'slices')} USING (key)`,
    { project },
  )
  const isFew = rows.reduce((sum, { turns }) => sum + turns, 0) <= MOST_TURNS_RANKED
  const ranked = isFew
    ? await select<Ranked<number>>(
        connection,
        `SELECT ${at('start_time')} AS key, ${QUANTILES} FROM internal.turns
         WHERE is_agent AND closed AND ${IN_PROJECT} AND ${throughout(periods)} GROUP BY key`,
        { project },
      )
    : null
  return rows.map(({ bins, counts, ...row }) => {
    const [p50Ms = null, p95Ms = null, p99Ms = null] = percentiles(row.period, ranked, { bins, counts })
    return { ...row, p50Ms, p95Ms, p99Ms }
  })
}

/** Most sessions lie within one period. Only the others are looked at turn by turn. */
function countSessions(periods: readonly Period[]): string {
  const [from, to] = [Math.min(...periods.map((one) => one.from)), Math.max(...periods.map((one) => one.to))]
  const placed = `(
    SELECT key AS session, ${periodOf('first_time', periods)} AS first, last_time, times FROM internal.session_totals
    WHERE ${IN_PROJECT} AND last_time >= epoch_ms(${from}) AND first_time < epoch_ms(${to}))`
  const goesOn = `first IS NULL OR last_time >= [${periods.map((one) => `epoch_ms(${one.to})`)}][first + 1]`
  return `
    SELECT key, sum(sessions) AS sessions FROM (
      SELECT first AS key, count(*) AS sessions FROM ${placed} GROUP BY first
      UNION ALL
      SELECT ${periodOf('time', periods)} AS key, count(DISTINCT session)
      FROM (SELECT session, first, unnest(times) AS time FROM ${placed} WHERE ${goesOn})
      WHERE key IS DISTINCT FROM first GROUP BY key)
    GROUP BY key`
}

async function breakDown<Row extends CallFigures>(
  connection: DuckDBConnection,
  by: 'tool' | 'model',
  { project, ...period }: Scope,
  limit: number,
): Promise<Breakdown<Row>> {
  const parameters = { project: project ?? null }
  const isAt = (one: string): string => `${one}.name IS NOT DISTINCT FROM totals.name`
  const rows = await select<Row & Nullable<Histogram> & { total: number; allTurns: number }>(
    connection,
    `WITH slices AS MATERIALIZED (
       FROM ${await slicesIn(connection, FIGURE_SLICES, [period])} WHERE kind IN ('turn', '${by}') AND ${IN_PROJECT}),
     own AS NOT MATERIALIZED (FROM slices WHERE kind = '${by}'),
     totals AS (
       SELECT name, sum(calls) AS calls, sum(failed_calls) AS failed_calls, sum(failed_calls) / nullif(sum(known_calls), 0) AS failure_rate,
         sum(turns) AS turns, count(*) OVER () AS total ${by === 'model' ? `, ${SPENDING}` : ''}
       FROM own GROUP BY name ORDER BY calls DESC, name LIMIT $limit),
     flags AS (
       SELECT name, count(*) AS turns FROM (SELECT unnest(${by}s) AS name FROM ${FLAGGED} AND ${throughout([period])}) GROUP BY name)
     SELECT totals.*, coalesce(flags.turns, 0) AS flagged_turns, bins, counts,
       (SELECT sum(turns) FROM slices WHERE kind = 'turn') AS all_turns
     FROM totals LEFT JOIN flags ON ${isAt('flags')} LEFT JOIN ${histogramsBy('name', 'own')} spread ON ${isAt('spread')}
     ORDER BY calls DESC, totals.name`,
    { ...parameters, limit },
  )
  const isFew = rows[0] && rows[0].allTurns <= MOST_TURNS_RANKED
  const chosen = isFew && (await choose(connection, `is_agent AND ${throughout([period])}`, '0'))
  const ranked = chosen
    ? await select<Ranked<string | null>>(
        connection,
        `SELECT ${by} AS key, ${QUANTILES} FROM internal.${by}_calls
         WHERE ${chosen.near} AND ${IN_PROJECT} AND turn_id IN (SELECT turn_id FROM ${chosen.turns} WHERE ${IN_PROJECT}) GROUP BY ${by}`,
        parameters,
      )
    : null
  return {
    total: rows[0]?.total ?? 0,
    rows: rows.map(({ total: _, allTurns: __, bins, counts, ...row }) => {
      const [p50Ms = null, p95Ms = null] = percentiles(row.name, ranked, { bins, counts })
      return { ...row, p50Ms, p95Ms } as unknown as Row
    }),
  }
}

type Nullable<Row> = { [Key in keyof Row]: Row[Key] | null }
type Ranked<Key> = { key: Key; quantiles: number[] | null }

const SHARES = [0.5, 0.95, 0.99]
const QUANTILES = `quantile_cont(duration_ms, [${SHARES}]) AS quantiles`

function percentiles<Key>(key: Key, ranked: Ranked<Key>[] | null, { bins, counts }: Nullable<Histogram>): number[] {
  if (ranked) return ranked.find((row) => row.key === key)?.quantiles ?? []
  return bins && counts ? SHARES.map((share) => percentileOf({ bins, counts }, share)) : []
}
