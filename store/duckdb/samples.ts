import { DAY, HOUR } from '../buckets.ts'
import type { History, Measure, Sample, SampleQuery } from '../history.ts'
import type { Connect } from './database.ts'
import { select } from './rows.ts'

const LOOKBACK_MS = 14 * DAY
const SAMPLES_BEFORE = 400
/** So that a tool that is called often still has samples from many turns. */
const SAMPLES_PER_TURN = 5
const SAMPLES_WITHIN = 5000
const MOST_SERIES_KNOWN = 5000

const ofTurns = (value: string, name: string): string => `
  SELECT turn_id, start_time, ${value} AS value FROM internal.turns
  WHERE project = $project AND ${name} IS NOT DISTINCT FROM $name AND is_agent AND closed AND failed_tool_calls = 0`

const MEASURES: Record<Measure, string> = {
  'turn-ms': ofTurns('duration_ms', 'agent'),
  'turn-usd': ofTurns('cost_usd', 'agent'),
  'cached-tokens': ofTurns('cached_input_tokens', 'prompt_id'),
  'tool-ms': `
    SELECT turn_id, start_time, duration_ms AS value FROM internal.tool_calls
    WHERE project = $project AND tool = $name AND NOT failed`,
}

/** The busier a series is, the less of the past is read for it: first twice as much as it took the last time. */
export function createSamples(connect: Connect): History['samples'] {
  const reaches = new Map<string, number>()
  return async (query) => {
    const series = JSON.stringify([query.project, query.measure, query.name])
    const from = Math.floor(query.from)
    const isFull = (samples: Sample[]): boolean => (samples[SAMPLES_BEFORE - 1]?.startTime ?? from) < from
    const reach = reaches.get(series) ?? HOUR
    let samples = await readSamples(connect, query, reach)
    if (!isFull(samples) && reach < LOOKBACK_MS) samples = await readSamples(connect, query, LOOKBACK_MS)
    const taken = isFull(samples) ? Math.ceil(from - (samples[0] as Sample).startTime) : LOOKBACK_MS
    if (reaches.size >= MOST_SERIES_KNOWN) reaches.clear()
    reaches.set(series, Math.min(LOOKBACK_MS, taken * 2))
    return samples
  }
}

function readSamples(connect: Connect, { measure, from, to, ...key }: SampleQuery, reach: number): Promise<Sample[]> {
  const fewPerTurn = `QUALIFY row_number() OVER (PARTITION BY turn_id, start_time < epoch_ms($from) ORDER BY hash(start_time, value)) <= ${SAMPLES_PER_TURN}`
  const latest = (side: string, limit: number): string =>
    `(FROM series WHERE start_time ${side} epoch_ms($from) ORDER BY start_time DESC, turn_id LIMIT ${limit})`
  return connect((connection) =>
    select(
      connection,
      `WITH series AS MATERIALIZED (
         FROM (${MEASURES[measure]}) WHERE value IS NOT NULL AND start_time >= epoch_ms($earliest) AND start_time < epoch_ms($to)
         ${measure === 'tool-ms' ? fewPerTurn : ''})
       SELECT *, turn_id IN (
         SELECT turn_id FROM internal.findings SEMI JOIN series USING (turn_id) WHERE severity <> 'low' AND model IS NULL) AS flagged
       FROM (${latest('<', SAMPLES_BEFORE)} UNION ALL ${latest('>=', SAMPLES_WITHIN)}) ORDER BY start_time, turn_id`,
      { ...key, earliest: Math.floor(from) - reach, from: Math.floor(from), to: Math.ceil(to) },
    ),
  )
}
