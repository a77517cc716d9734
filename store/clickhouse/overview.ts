import { type Extent, withRows } from '../buckets.ts'
import {
  type Breakdown,
  type CallFigures,
  type Figures,
  MOST_TURNS_RANKED,
  NO_TURNS,
  type Overview,
  type Scope,
} from '../overview.ts'
import type { Database } from './database.ts'
import { extentOf, FLAGS, IN_PERIOD, IN_PROJECT, inPeriods, periodOf } from './fragments.ts'

const TURNS = `(SELECT * FROM internal.turns WHERE is_agent AND ${IN_PROJECT})`
const IS_FLAGGED = `turn_id IN (SELECT turn_id FROM ${FLAGS})`
const TOKENS = 'sum(input_tokens) AS input_tokens_, sum(output_tokens) AS output_tokens_'

/** Exact ranks hold every value in memory, which a sketch within 1% does not. */
async function percentiles(
  database: Database,
  project: string | null,
  period: string,
  condition: string,
): Promise<(share: number) => string> {
  const { turns } = await database.selectOne<{ turns: number }>(
    `SELECT count() AS turns FROM (SELECT 1 FROM ${TURNS} WHERE ${period} LIMIT ${MOST_TURNS_RANKED + 1})`,
    { project },
  )
  return (share) =>
    `${turns > MOST_TURNS_RANKED ? 'quantileDDIf(0.01, ' : 'quantileExactInclusiveIf('}${share})(duration_ms, ${condition}) AS p${share * 100}_ms`
}

export function createOverview(database: Database): Overview {
  return {
    extent: async ({ project = null, from, to }) =>
      (await database.select<Extent>(extentOf(TURNS), { project, from, to }))[0] ?? null,
    async figures(inProject, periods) {
      const project = inProject ?? null
      const at = await percentiles(database, project, inPeriods(periods), 'closed')
      const rows = await database.select<Figures & { period: number }>(
        `SELECT ${periodOf(periods)} AS period, count() AS turns, uniqExact(cityHash64(project, session_id)) AS sessions,
           countIf(${IS_FLAGGED}) AS flagged_turns, ${[0.5, 0.95, 0.99].map(at)}, ${TOKENS}, round(sum(priced_usd), 12) AS cost_usd_,
           sum(unpriced_tokens) AS unpriced_tokens_, sum(uncounted_calls) AS uncounted_calls_
         FROM ${TURNS} WHERE ${inPeriods(periods)} GROUP BY period`,
        { project },
      )
      return withRows(periods, rows, NO_TURNS)
    },
    tools: (scope, limit) => breakDown(database, 'tool', scope, limit),
    models: (scope, limit) => breakDown(database, 'model', scope, limit),
  }
}

const SPENDING = `${TOKENS}, round(sum(cost_usd), 12) AS cost_usd_,
  sumIf(ifNull(input_tokens, 0) + ifNull(output_tokens, 0), cost_usd IS NULL) AS unpriced_tokens,
  countIf(NOT failed AND input_tokens IS NULL AND output_tokens IS NULL AND cost_usd IS NULL) AS uncounted_calls`

async function breakDown<Row extends CallFigures>(
  database: Database,
  by: 'tool' | 'model',
  { project: inProject, ...period }: Scope,
  limit: number,
): Promise<Breakdown<Row>> {
  const project = inProject ?? null
  const at = await percentiles(database, project, inPeriods([period]), 'true')
  const rows = await database.select<Row & { total: number }>(
    `SELECT ${by} AS name, count() AS calls, countIf(ifNull(failed, false)) AS failed_calls,
       failed_calls / nullIf(count(failed), 0) AS failure_rate, ${[0.5, 0.95].map(at)},
       uniqExact(cityHash64(turn_id)) AS turns, uniqExactIf(cityHash64(turn_id), ${IS_FLAGGED}) AS flagged_turns,
       count() OVER () AS total ${by === 'model' ? `, ${SPENDING}` : ''}
     FROM internal.${by}_calls WHERE ${IN_PROJECT} AND ${IN_PERIOD.replaceAll('start_time', 'turn_start')}
     GROUP BY name ORDER BY calls DESC, name LIMIT $limit`,
    { project, ...period, limit },
  )
  return { total: rows[0]?.total ?? 0, rows: rows.map(({ total: _, ...row }) => row as unknown as Row) }
}
