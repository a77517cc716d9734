import type { Mark } from '../finding.ts'
import { type History, MAX_NAMES, type TurnSize } from '../history.ts'
import { withReach } from '../samples.ts'
import type { Connect } from './database.ts'
import { readFeatures } from './features.ts'
import { OF_TURNS } from './fragments.ts'
import { IN_PROJECT } from './periods.ts'
import { select, transactional } from './rows.ts'
import { sampleReader } from './samples.ts'
import { GAP_SLICES, readGaps } from './summaries/gaps.ts'
import type { Summaries } from './summaries/upkeep.ts'
import { readTranscript } from './transcript.ts'

export function createHistory(connect: Connect, { reusing }: Summaries): History {
  const atOneMoment = transactional(connect)
  return {
    features: (query) => atOneMoment((connection) => readFeatures(connection, query)),
    transcript: (turnId) => atOneMoment((connection) => readTranscript(connection, turnId)),

    samples: withReach(sampleReader(connect)),

    async latestTurns(limit, project) {
      const turns = await connect((connection) =>
        select<{ turnId: string }>(
          connection,
          `SELECT turn_id FROM turns WHERE closed AND ${IN_PROJECT} ORDER BY start_time DESC LIMIT $limit`,
          { limit, project: project ?? null },
        ),
      )
      return turns.map((turn) => turn.turnId)
    },

    async sizes(turnIds) {
      const sizes = await connect((connection) =>
        select<TurnSize>(
          connection,
          `WITH wanted AS (FROM internal.traces WHERE ${OF_TURNS})
           SELECT wanted.turn_id, count(*) AS spans, sum(size)::BIGINT AS characters
           FROM internal.spans JOIN wanted USING (trace_id) WHERE seq >= (SELECT min(first_seq) FROM wanted) GROUP BY ALL`,
          { turnIds },
        ),
      )
      const byId = new Map(sizes.map((size) => [size.turnId, size]))
      return turnIds.flatMap((turnId) => byId.get(turnId) ?? [])
    },

    findingsIn: (turnIds) =>
      connect((connection) =>
        select(
          connection,
          `SELECT turn_id, finding_id, rule, severity, message, span_ids FROM internal.findings WHERE model IS NULL AND ${OF_TURNS}`,
          { turnIds },
        ),
      ),

    async marksIn(turnIds) {
      const sql = `SELECT finding_id, mark FROM internal.marks WHERE ${OF_TURNS}`
      const marks = await connect((connection) =>
        select<{ findingId: string; mark: Mark }>(connection, sql, { turnIds }),
      )
      return new Map(marks.map(({ findingId, mark }) => [findingId, mark]))
    },

    names: (project) =>
      connect(async (connection) => {
        const busiest = async (column: string, table: string): Promise<string[]> => {
          const rows = await select<{ name: string }>(
            connection,
            `SELECT ${column} AS name FROM internal.${table} WHERE ${IN_PROJECT} AND ${column} IS NOT NULL
               AND start_time >= (SELECT max(start_time) FROM internal.turns WHERE ${IN_PROJECT}) - INTERVAL 7 DAY
             GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${MAX_NAMES}`,
            { project: project ?? null },
          )
          return rows.map(({ name }) => name)
        }
        const agents = [...(await busiest('agent', 'turns')), ...(await busiest('agent', 'tool_calls'))]
        return { agents: [...new Set(agents)], tools: await busiest('tool', 'tool_calls') }
      }),

    gaps: ({ project = null, days = null }) =>
      reusing(GAP_SLICES)(['gaps', project, days], (connection) => readGaps(connection, project, days)),
  }
}
