import type { DuckDBConnection } from '@duckdb/node-api'
import { type CallFeatures, type FeatureQuery, FEATURE_LIMITS as LIMITS, type TurnFeatures } from '../features.ts'
import { groupBy } from '../group.ts'
import { HELPFUL } from '../labels.ts'
import { FLAGGED_TURNS } from './fragments.ts'
import { MESSAGES } from './messages.ts'
import { select } from './rows.ts'

type Located = { turnId: string; revision: number }
type Head = Located & Omit<TurnFeatures, keyof Texts | keyof ModelTime | 'calls' | 'followUps'>
type Texts = Pick<TurnFeatures, 'question' | 'answerLength'>
type ModelTime = Pick<TurnFeatures, 'modelMs' | 'resumed'>
type Payload = Pick<CallFeatures, 'argumentsDigest' | 'shortResult'>
type Call = Omit<CallFeatures, keyof Payload> & { position: number }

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

/** The turns are chosen by their narrow columns. Each later statement reads only the revisions that it needs. */
export async function readFeatures(
  connection: DuckDBConnection,
  { project, agent, limit, arrivedAfter }: FeatureQuery,
): Promise<TurnFeatures[]> {
  async function byTurn<Row>(sql: string, turns: Located[]): Promise<Map<string, Row[]>> {
    if (turns.length === 0) return new Map()
    const revisions = turns.map(({ revision }) => revision)
    const rows = await select<Row & { turnId: string }>(connection, sql, {
      oldest: Math.min(...revisions),
      newest: Math.max(...revisions),
      turnIds: turns.map(({ turnId }) => turnId),
    })
    return groupBy(rows, ({ turnId }) => turnId)
  }

  const heads = await select<Head>(connection, HEADS, { project, agent: agent ?? null, limit })
  const texts = await byTurn<Texts>(TEXTS, heads)
  const modelTime = await byTurn<ModelTime>(MODEL_TIME, heads)
  const calls = await byTurn<Call>(CALLS, heads)

  const resumed = ({ turnId }: Head): boolean => modelTime.get(turnId)?.[0]?.resumed ?? false
  const mayRetry = ({ turnId, arrivedAt }: Head): boolean => {
    const own = calls.get(turnId) ?? []
    const repeats = new Set(own.map(({ tool }) => tool)).size < own.length
    return own.some(({ failed }) => failed) || (repeats && arrivedAt > arrivedAfter)
  }
  const followUps = await byTurn<{ text: string }>(FOLLOW_UPS, heads.filter(resumed))
  const payloads = await byTurn<Payload>(PAYLOADS, heads.filter(mayRetry))

  return heads.map((head) => {
    const { revision: _, ...turn } = head
    const { turnId } = turn
    return {
      ...turn,
      question: texts.get(turnId)?.[0]?.question ?? null,
      answerLength: texts.get(turnId)?.[0]?.answerLength ?? null,
      modelMs: modelTime.get(turnId)?.[0]?.modelMs ?? null,
      resumed: resumed(head),
      followUps: (followUps.get(turnId) ?? []).map(({ text }) => text),
      calls: (calls.get(turnId) ?? []).map(({ tool, durationMs, failed }, index) => {
        const { argumentsDigest = null, shortResult = null } = payloads.get(turnId)?.[index] ?? {}
        return { tool, durationMs, failed, argumentsDigest, shortResult }
      }),
    }
  })
}
