import type { Breakdown, Figures, Overview, Scope } from '../overview.ts'
import type { Connect } from './database.ts'
import { FLAGS } from './fragments.ts'
import { byPeriod, extentOf, IN_PERIOD, IN_PROJECT, periodParameters, withRows } from './periods.ts'
import { select } from './rows.ts'

const TURNS = `(
  SELECT project, turn_id, session_id, start_time, duration_ms, closed, input_tokens, output_tokens, cost_usd
  FROM internal.turns WHERE is_agent AND ${IN_PROJECT})`
const IS_FLAGGED = `turn_id IN (SELECT turn_id FROM ${FLAGS})`
const TOKENS = 'coalesce(input_tokens, 0) + coalesce(output_tokens, 0)'
const UNCOUNTED_CALLS = 'count(*) FILTER (NOT failed AND coalesce(input_tokens, output_tokens, cost_usd) IS NULL)'

// A turn's cost is unknown as soon as one of its calls has no price, so the rest is summed from its calls.
const FIGURES = `
  WITH chosen AS ${byPeriod(TURNS)},
  calls AS (
    SELECT turn_id, sum(cost_usd) AS priced_usd, sum(${TOKENS}) FILTER (cost_usd IS NOT NULL) AS priced_tokens,
      ${UNCOUNTED_CALLS} AS uncounted_calls, sum(${TOKENS}) AS call_tokens
    FROM internal.model_calls SEMI JOIN chosen USING (turn_id) GROUP BY turn_id)
  SELECT period, count(*) AS turns, count(DISTINCT (project, session_id)) AS sessions,
    count(*) FILTER (${IS_FLAGGED}) AS flagged_turns,
    ${[50, 95, 99].map((p) => `quantile_cont(duration_ms, ${p / 100}) FILTER (closed) AS p${p}_ms`)},
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    round(sum(coalesce(cost_usd, priced_usd)), 12) AS cost_usd,
    coalesce(sum(${TOKENS} - coalesce(priced_tokens, 0)) FILTER (cost_usd IS NULL), 0) AS unpriced_tokens,
    -- Where a span above the calls told their tokens, none are missing.
    coalesce(sum(uncounted_calls) FILTER (${TOKENS} <= call_tokens), 0) AS uncounted_calls
  FROM chosen LEFT JOIN calls USING (turn_id) GROUP BY period`

const NO_TURNS: Figures = {
  turns: 0,
  sessions: 0,
  flaggedTurns: 0,
  p50Ms: null,
  p95Ms: null,
  p99Ms: null,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  unpricedTokens: 0,
  uncountedCalls: 0,
}

const CALL_FIGURES = `count(*) AS calls, count(*) FILTER (failed) AS failed_calls, avg(failed::INTEGER) AS failure_rate,
  quantile_cont(duration_ms, 0.5) AS p50_ms, quantile_cont(duration_ms, 0.95) AS p95_ms,
  count(DISTINCT turn_id) AS turns, count(DISTINCT turn_id) FILTER (flagged) AS flagged_turns`

const SPENDING = `sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, round(sum(cost_usd), 12) AS cost_usd,
  coalesce(sum(${TOKENS}) FILTER (cost_usd IS NULL), 0) AS unpriced_tokens, ${UNCOUNTED_CALLS} AS uncounted_calls`

export function createOverview(connect: Connect): Overview {
  async function breakDown<Row>(
    by: 'tool' | 'model',
    columns: string,
    { project, from, to }: Scope,
    limit: number,
  ): Promise<Breakdown<Row>> {
    const rows = await connect((connection) =>
      select<Row & { total: number }>(
        connection,
        `SELECT ${by} AS name, ${columns}, count(*) OVER () AS total
         FROM internal.${by}_calls JOIN (SELECT turn_id, ${IS_FLAGGED} AS flagged FROM ${TURNS} WHERE ${IN_PERIOD}) USING (turn_id)
         GROUP BY ${by} ORDER BY calls DESC, name LIMIT $limit`,
        { project: project ?? null, from, to, limit },
      ),
    )
    return { rows: rows.map(({ total: _, ...row }) => row as Row), total: rows[0]?.total ?? 0 }
  }

  return {
    extent: ({ project, from, to }) => extentOf(connect, TURNS, { project: project ?? null, from, to }),
    async figures(project, periods) {
      const parameters = { project: project ?? null, ...periodParameters(periods) }
      const rows = await connect((connection) => select<Figures & { period: number }>(connection, FIGURES, parameters))
      return withRows(periods, rows, NO_TURNS)
    },
    tools: (scope, limit) => breakDown('tool', CALL_FIGURES, scope, limit),
    models: (scope, limit) => breakDown('model', `${CALL_FIGURES}, ${SPENDING}`, scope, limit),
  }
}
