import { WEEK } from '../buckets.ts'
import type { Mark } from '../finding.ts'
import { type History, MAX_NAMES, type TurnSize } from '../history.ts'
import { SAMPLES, type SampleReader, withReach } from '../samples.ts'
import type { Database } from './database.ts'
import { readFeatures } from './features.ts'
import type { Revisions } from './feed/changes.ts'
import { IN_PROJECT, ofTurns } from './fragments.ts'
import { readGaps } from './gaps.ts'
import { readTranscript } from './transcript.ts'

export function createHistory(database: Database, revisions: Revisions): History {
  const { select } = database
  return {
    features: (query) => readFeatures(database, query, revisions.scanned),
    transcript: (turnId) => readTranscript(database, turnId),
    samples: withReach(sampleReader(database)),
    gaps: ({ project = null, days = null }) => readGaps(database, project, days),

    async latestTurns(limit, project) {
      const sql = `SELECT turn_id FROM internal.turns WHERE is_agent AND closed AND ${IN_PROJECT} ORDER BY start_time DESC LIMIT $limit`
      return (await select<{ turnId: string }>(sql, { limit, project: project ?? null })).map(({ turnId }) => turnId)
    },

    async sizes(turnIds) {
      const sql = `SELECT turn_id, records AS spans, characters FROM internal.turns WHERE ${ofTurns()}`
      const byId = new Map((await select<TurnSize>(sql, { turnIds })).map((size) => [size.turnId, size]))
      return turnIds.flatMap((turnId) => byId.get(turnId) ?? [])
    },

    findingsIn: (turnIds) =>
      select(
        'SELECT turn_id, finding_id, rule, severity, message, span_ids FROM internal.findings WHERE model IS NULL AND turn_id IN $turnIds',
        { turnIds },
      ),

    async marksIn(turnIds) {
      const sql = 'SELECT finding_id, mark FROM internal.marks WHERE turn_id IN $turnIds'
      const marks = await select<{ findingId: string; mark: Mark }>(sql, { turnIds })
      return new Map(marks.map(({ findingId, mark }) => [findingId, mark]))
    },

    async names(project) {
      async function busiest(column: string, table: string): Promise<string[]> {
        const rows = await select<{ name: string }>(
          `SELECT ${column} AS name_ FROM internal.${table} WHERE ${IN_PROJECT} AND ${column} IS NOT NULL
             AND start_time >= (SELECT max(start_time) FROM internal.turns WHERE ${IN_PROJECT}) - ${WEEK}
           GROUP BY name_ ORDER BY count() DESC, name_ LIMIT ${MAX_NAMES}`,
          { project: project ?? null },
        )
        return rows.map(({ name }) => name)
      }
      const agents = [...(await busiest('agent', 'turns')), ...(await busiest('agent', 'tool_calls'))]
      return { agents: [...new Set(agents)], tools: await busiest('tool', 'tool_calls') }
    },
  }
}

const ofTurnsBy = (value: string, name: string): string => `
  SELECT turn_id, start_time, ${value} AS value FROM internal.turns
  WHERE project = $project AND ifNull(${name} = $name, ${name} IS NULL AND $name IS NULL) AND is_agent AND closed AND failed_tool_calls = 0`

const MEASURES = {
  'turn-ms': ofTurnsBy('duration_ms', 'agent'),
  'turn-usd': ofTurnsBy('cost_usd', 'agent'),
  'cached-tokens': ofTurnsBy('cached_input_tokens', 'prompt_id'),
  'tool-ms': `
    SELECT turn_id, call_id, start_time, duration_ms AS value FROM internal.tool_calls
    WHERE project = $project AND tool = $name AND NOT failed`,
}

function sampleReader(database: Database): SampleReader {
  return (measure, parameters) => {
    const series = `
      SELECT * FROM (${MEASURES[measure]}) WHERE value IS NOT NULL AND start_time >= $earliest AND start_time < $to
      ${measure === 'tool-ms' ? `ORDER BY MD5(call_id) LIMIT ${SAMPLES.perTurn} BY turn_id, start_time < $from` : ''}`
    return database.select(
      `SELECT turn_id, start_time, value,
         toBool(turn_id IN (
           SELECT turn_id FROM internal.findings WHERE project = $project AND severity != 'low' AND model IS NULL)) AS flagged
       FROM (${series})
       QUALIFY row_number() OVER (PARTITION BY start_time < $from ORDER BY start_time DESC, turn_id)
         <= if(start_time < $from, ${SAMPLES.before}, ${SAMPLES.within})
       ORDER BY start_time, turn_id`,
      parameters,
    )
  }
}
