import { z } from 'zod'
import { PHRASES } from '../../store/dialects.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { percent, tidy } from './numbers.ts'
import { chooseProject, condition, inProject, projectInput, scopeOf } from './project.ts'
import { records } from './query.ts'
import { NO_ROWS } from './run-sql.ts'
import { sumWaits, type TimeSpent, totalMs, waitsOf } from './time-spent.ts'

const SAMPLE_TURNS = 40
const SLOWEST = 5
const MAX_WAITS = 12

export function latencyBreakdown({ sql: door, reads }: Telemetry): Tool {
  const { quantile, argMin } = PHRASES[door.dialect]
  return defineTool({
    name: 'latency_breakdown',
    description: "Percentiles of some turns' duration, which models and tools they waited for, and the slowest turns.",
    input: z.object({ where: z.string().optional().describe('A SQL condition on turns'), project: projectInput }),
    async run(input, context) {
      const { signal } = context
      const project = await chooseProject(reads, input.project, context)
      const chosen = `turns WHERE closed AND duration_ms IS NOT NULL AND ${inProject(door, project)} AND ${condition(input.where || 'true')}`
      const [summary] = await records<{ turns: number }>(
        door,
        `SELECT count(*) AS turns, avg(duration_ms) AS mean_ms, ${quantile('duration_ms', 0.5)} AS median_ms,
           ${quantile('duration_ms', 0.95)} AS p95_ms, max(duration_ms) AS max_ms FROM ${chosen}`,
        signal,
      )
      if (!summary?.turns) throw new ToolError('no closed turn meets the condition', NO_ROWS)

      // The slowest stand for themselves, and one turn for each band of the rest, so that a long tail is not missed.
      const sample = await records<{ turn_id: string; ms: number; weight: number }>(
        door,
        `WITH ranked AS (SELECT turn_id AS id, duration_ms, row_number() OVER (ORDER BY duration_ms DESC, turn_id) - 1 AS place FROM ${chosen})
         SELECT ${argMin('id', 'reverse(id)')} AS turn_id, ${argMin('duration_ms', 'reverse(id)')} AS ms, sum(duration_ms) AS weight
         FROM ranked
         GROUP BY CASE WHEN place < ${SLOWEST} THEN -1.0 - place
           ELSE floor((place - ${SLOWEST}) * ${SAMPLE_TURNS - SLOWEST} / ${Math.max(1, summary.turns - SLOWEST)}) END
         ORDER BY min(place)`,
        signal,
      )
      const waits: TimeSpent[] = []
      const slowest: object[] = []
      for (const { turn_id, ms, weight } of sample) {
        signal.throwIfAborted()
        const detail = await reads.turn(turn_id)
        const own = detail && ms > 0 ? sumWaits(waitsOf(detail)) : []
        for (const wait of own) waits.push({ ...wait, ms: (wait.ms * weight) / ms })
        const [longest] = own
        if (slowest.length < SLOWEST)
          slowest.push({
            turn_id,
            duration_ms: ms,
            longest_wait: longest && {
              cause: longest.cause,
              name: longest.name,
              waited_ms: longest.ms,
              percent: percent(longest.ms, ms),
            },
          })
      }

      const share = ({ cause, name, ms }: TimeSpent): object => ({
        cause,
        name: name || undefined,
        per_turn_ms: ms / summary.turns,
        percent: percent(ms, totalMs(waits)),
      })
      return {
        value: tidy({
          ...scopeOf(project),
          ...summary,
          note:
            sample.length < summary.turns
              ? `The waits are estimated from ${sample.length} turns, spread from the fastest to the slowest.`
              : undefined,
          by_cause: sumWaits(waits.map((wait) => ({ ...wait, name: '' }))).map(share),
          waited_for: sumWaits(waits).slice(0, MAX_WAITS).map(share),
          slowest,
        }),
      }
    },
  })
}
