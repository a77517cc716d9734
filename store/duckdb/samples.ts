import type { Measure } from '../history.ts'
import { SAMPLES, type SampleReader } from '../samples.ts'
import type { Connect } from './database.ts'
import { select } from './rows.ts'

const ofTurns = (value: string, name: string): string => `
  SELECT turn_id, start_time, ${value} AS value FROM internal.turns
  WHERE project = $project AND ${name} IS NOT DISTINCT FROM $name AND is_agent AND closed AND failed_tool_calls = 0`

const MEASURES: Record<Measure, string> = {
  'turn-ms': ofTurns('duration_ms', 'agent'),
  'turn-usd': ofTurns('cost_usd', 'agent'),
  'cached-tokens': ofTurns('cached_input_tokens', 'prompt_id'),
  'tool-ms': `
    SELECT turn_id, call_id, start_time, duration_ms AS value FROM internal.tool_calls
    WHERE project = $project AND tool = $name AND NOT failed`,
}

export function sampleReader(connect: Connect): SampleReader {
  const fewPerTurn = `QUALIFY row_number() OVER (PARTITION BY turn_id, start_time < epoch_ms($from) ORDER BY md5(call_id)) <= ${SAMPLES.perTurn}`
  const latest = (side: string, limit: number): string =>
    `(FROM series WHERE start_time ${side} epoch_ms($from) ORDER BY start_time DESC, turn_id LIMIT ${limit})`
  return (measure, query) =>
    connect((connection) =>
      select(
        connection,
        `WITH series AS MATERIALIZED (
         FROM (${MEASURES[measure]}) WHERE value IS NOT NULL AND start_time >= epoch_ms($earliest) AND start_time < epoch_ms($to)
         ${measure === 'tool-ms' ? fewPerTurn : ''})
       SELECT turn_id, start_time, value, turn_id IN (
         SELECT turn_id FROM internal.findings SEMI JOIN series USING (turn_id) WHERE severity <> 'low' AND model IS NULL) AS flagged
       FROM (${latest('<', SAMPLES.before)} UNION ALL ${latest('>=', SAMPLES.within)}) ORDER BY start_time, turn_id`,
        query,
      ),
    )
}
