import type { DuckDBConnection } from '@duckdb/node-api'
import { completeFeatures, type FeatureHead } from '../feature-reading.ts'
import { type FeatureQuery, FEATURE_LIMITS as LIMITS, type TurnFeatures } from '../features.ts'
import { HELPFUL } from '../labels.ts'
import { FLAGGED_TURNS } from './fragments.ts'
import { MESSAGES } from './messages.ts'
import { select } from './rows.ts'

const HEADS = `
  WITH latest AS (
    SELECT revision, turn_id, session_id, agent, received_at AS arrived_at, start_time, duration_ms,
      input_tokens, output_tokens, cost_usd, model_calls, tool_calls
    FROM internal.turns
    WHERE project = $project AND ($agent::VARCHAR IS NULL OR agent = $agent) AND is_agent AND closed
      AND revision <= (SELECT scanned_revision FROM internal.progress)
    ORDER BY received_at DESC, start_time DESC, turn_id LIMIT $limit),
  disliked AS (
    SELECT turn_id, max(labelled_at) AS disliked_at, arg_max(nullif(note, ''), labelled_at) AS dislike_note
    FROM internal.labels WHERE name = '${HELPFUL}' AND NOT good GROUP BY turn_id)
  SELECT *,
    turn_id IN ${FLAGGED_TURNS} AS flagged,
    turn_id IN (SELECT turn_id FROM internal.readings) AS read
  FROM latest LEFT JOIN disliked USING (turn_id) ORDER BY start_time, turn_id`

const WANTED = 'revision BETWEEN $oldest AND $newest AND turn_id IN (SELECT unnest($turnIds))'
const firstOfTurn = (count: number): string =>
  `QUALIFY row_number() OVER (PARTITION BY turn_id ORDER BY position) <= ${count} ORDER BY position`

const TEXTS = `
  SELECT turn_id, left(input, ${LIMITS.message}) AS question, length(output) AS answer_length
  FROM internal.turns WHERE ${WANTED}`
const MODEL_TIME = `
  SELECT turn_id, sum(duration_ms) AS model_ms, bool_or(resumed) AS resumed
  FROM internal.model_calls WHERE ${WANTED} GROUP BY turn_id`
const CALLS = `
  SELECT turn_id, position, tool, duration_ms, failed FROM internal.tool_calls WHERE ${WANTED} ${firstOfTurn(LIMITS.calls)}`
const PAYLOADS = `
  FROM (
    SELECT turn_id, position, left(md5(arguments), 12) AS arguments_digest,
      if(length(result) <= ${LIMITS.result}, result, NULL) AS short_result
    FROM internal.tool_calls WHERE ${WANTED})
  ${firstOfTurn(LIMITS.calls)}`
const FOLLOW_UPS = `
  FROM (
    SELECT turn_id, position, left(text, ${LIMITS.message}) AS text
    FROM ${MESSAGES} SEMI JOIN (FROM internal.model_calls WHERE ${WANTED} AND resumed) USING (turn_id, span_id)
    WHERE ${WANTED} AND role = 'user')
  ${firstOfTurn(LIMITS.followUps)}`

const PARTS = { texts: TEXTS, modelTime: MODEL_TIME, calls: CALLS, payloads: PAYLOADS, followUps: FOLLOW_UPS }

export async function readFeatures(
  connection: DuckDBConnection,
  { project, agent, limit, arrivedAfter }: FeatureQuery,
): Promise<TurnFeatures[]> {
  const heads = await select<FeatureHead>(connection, HEADS, { project, agent: agent ?? null, limit })
  return completeFeatures(heads, arrivedAfter, (part, turns) => {
    const revisions = turns.map(({ revision }) => revision)
    return select(connection, PARTS[part], {
      oldest: Math.min(...revisions),
      newest: Math.max(...revisions),
      turnIds: turns.map(({ turnId }) => turnId),
    })
  })
}
