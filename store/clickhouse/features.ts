import { completeFeatures, type FeatureHead, type FeaturePart } from '../feature-reading.ts'
import { type FeatureQuery, FEATURE_LIMITS as LIMITS, type TurnFeatures } from '../features.ts'
import { HELPFUL } from '../labels.ts'
import type { Database } from './database.ts'
import { digest, FLAGGED_TURNS, ofTurns } from './fragments.ts'

const HEADS = `
  SELECT *, toBool(turn_id IN ${FLAGGED_TURNS}) AS flagged, toBool(turn_id IN (SELECT turn_id FROM internal.readings)) AS read
  FROM (
    SELECT revision, turn_id, session_id, agent, received_at AS arrived_at, start_time, duration_ms,
      input_tokens, output_tokens, cost_usd, model_calls, tool_calls
    FROM internal.turns
    WHERE project = $project AND ($agent IS NULL OR agent = $agent) AND is_agent AND closed AND revision <= $scanned
    ORDER BY received_at DESC, start_time DESC, turn_id LIMIT $limit) latest
  LEFT JOIN (
    SELECT turn_id, max(labelled_at) AS disliked_at, argMax(nullIf(note, ''), labelled_at) AS dislike_note
    FROM internal.labels WHERE name = '${HELPFUL}' AND NOT good GROUP BY turn_id) disliked USING (turn_id)
  ORDER BY start_time, turn_id`

const firstOfTurn = (count: number): string => `ORDER BY position LIMIT ${count} BY turn_id`

const PARTS: Record<FeaturePart, string> = {
  texts: `
    SELECT turn_id, leftUTF8(input, ${LIMITS.message}) AS question, lengthUTF8(output) AS answer_length
    FROM internal.turns WHERE ${ofTurns()}`,
  modelTime: `
    SELECT turn_id, sum(duration_ms) AS model_ms, max(resumed) AS resumed_ FROM internal.model_calls WHERE ${ofTurns()} GROUP BY turn_id`,
  calls: `SELECT turn_id, tool, duration_ms, failed FROM internal.tool_calls WHERE ${ofTurns()} ${firstOfTurn(LIMITS.calls)}`,
  payloads: `
    SELECT turn_id, ${digest('arguments')} AS arguments_digest, if(lengthUTF8(result) <= ${LIMITS.result}, result, NULL) AS short_result
    FROM internal.tool_calls WHERE ${ofTurns()} ${firstOfTurn(LIMITS.calls)}`,
  followUps: `
    SELECT turn_id, leftUTF8(text, ${LIMITS.message}) AS text_ FROM internal.messages
    WHERE ${ofTurns()} AND role = 'user'
      AND (turn_id, span_id) IN (SELECT turn_id, span_id FROM internal.model_calls WHERE ${ofTurns()} AND resumed)
    ${firstOfTurn(LIMITS.followUps)}`,
}

export async function readFeatures(
  database: Database,
  { project, agent, limit, arrivedAfter }: FeatureQuery,
  scanned: number,
): Promise<TurnFeatures[]> {
  const heads = await database.select<FeatureHead>(HEADS, { project, agent: agent ?? null, limit, scanned })
  return completeFeatures(heads, arrivedAfter, (part, turns) =>
    database.select(PARTS[part], { turnIds: turns.map(({ turnId }) => turnId) }),
  )
}
