import { BIN } from './durations.ts'
import { type Sliced, sliced } from './slices.ts'

const TOKENS = 'coalesce(input_tokens, 0) + coalesce(output_tokens, 0)'
const UNCOUNTED_CALLS = 'count(*) FILTER (NOT failed AND coalesce(input_tokens, output_tokens, cost_usd) IS NULL)'
const CALLS = `count(*) AS calls, count(*) FILTER (failed) AS failed_calls, count(failed) AS known_calls,
  count(DISTINCT turn) AS turns, histogram(${BIN}) AS durations`

/** For each project a row of the kind `turn`, and one for each `tool` and `model`. A call belongs to the time of its turn. */
export const FIGURE_SLICES: Sliced = sliced(
  'figure_slices',
  ({ turns, near }) => `
    WITH chosen AS MATERIALIZED (
      SELECT key, project, hash(turn_id) AS turn, is_agent, closed, span_count, start_time, duration_ms, input_tokens, output_tokens, cost_usd
      FROM ${turns}),
    agents AS (SELECT key, project, turn FROM chosen WHERE is_agent),
    models AS NOT MATERIALIZED (
      SELECT hash(turn_id) AS turn, model, failed, duration_ms, input_tokens, output_tokens, cost_usd FROM internal.model_calls WHERE ${near}),
    tools AS (SELECT hash(turn_id) AS turn, tool, failed, duration_ms FROM internal.tool_calls WHERE ${near}),
    -- A turn's cost is unknown as soon as one of its calls has no price, so the rest is summed from its calls.
    calls AS (
      SELECT turn, sum(cost_usd) AS priced_usd, sum(${TOKENS}) FILTER (cost_usd IS NOT NULL) AS priced_tokens,
        ${UNCOUNTED_CALLS} AS uncounted_calls, sum(${TOKENS}) AS call_tokens
      FROM models GROUP BY turn)
    SELECT key, project, 'turn' AS kind, count(*) AS all_turns, count(*) FILTER (NOT is_agent AND span_count > 0) AS other_traces,
      sum(span_count) AS spans, count(*) FILTER (is_agent) AS turns,
      min(start_time) FILTER (is_agent) AS first_time, max(start_time) FILTER (is_agent) AS last_time,
      histogram(${BIN}) FILTER (is_agent AND closed) AS durations,
      sum(input_tokens) FILTER (is_agent) AS input_tokens, sum(output_tokens) FILTER (is_agent) AS output_tokens,
      sum(coalesce(cost_usd, priced_usd)) FILTER (is_agent) AS cost_usd,
      sum(${TOKENS} - coalesce(priced_tokens, 0)) FILTER (is_agent AND cost_usd IS NULL) AS unpriced_tokens,
      -- Where a span above the calls told their tokens, none are missing.
      sum(uncounted_calls) FILTER (is_agent AND ${TOKENS} <= call_tokens) AS uncounted_calls
    FROM chosen LEFT JOIN calls USING (turn) GROUP BY key, project
    UNION ALL BY NAME
    SELECT key, project, 'tool' AS kind, tool AS name, ${CALLS} FROM tools JOIN agents USING (turn) GROUP BY key, project, tool
    UNION ALL BY NAME
    SELECT key, project, 'model' AS kind, model AS name, ${CALLS}, sum(input_tokens) AS input_tokens,
      sum(output_tokens) AS output_tokens, sum(cost_usd) AS cost_usd,
      sum(${TOKENS}) FILTER (cost_usd IS NULL) AS unpriced_tokens, ${UNCOUNTED_CALLS} AS uncounted_calls
    FROM models JOIN agents USING (turn) GROUP BY key, project, model`,
)
