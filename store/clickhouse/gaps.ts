import { DAY } from '../buckets.ts'
import { GAP_CHECKS } from '../gap-checks.ts'
import { GAPS, type GapCount, MIN_BASELINE_SAMPLES } from '../history.ts'
import type { Database } from './database.ts'
import { IN_PROJECT } from './fragments.ts'
import { literal } from './statements.ts'

const ROWS = {
  chosen: `SELECT *, start_time AS turn_start, input IS NULL AS no_input, output IS NULL AS no_output, agent AS owner FROM internal.turns`,
  tools:
    'SELECT *, arguments IS NULL AS no_arguments, result IS NULL AS no_result, NULL AS owner FROM internal.tool_calls',
  models: 'SELECT *, NULL AS owner FROM internal.model_calls',
}

function countsIn(rows: keyof typeof ROWS, isRecent: string): string {
  const checks = Object.entries(GAP_CHECKS).filter(([, [own]]) => own === rows)
  const counts = checks.map(
    ([gap, [, counts, missing]]) => `('${gap}', countIf(${counts} AND ${missing}), countIf(${counts}))`,
  )
  return `
    SELECT project, dialect, owner, tally.1 AS gap, tally.2 AS lacking, tally.3 AS counted FROM (
      SELECT project, dialect, owner, [${counts}] AS tallies FROM (${ROWS[rows]}) WHERE ${isRecent} GROUP BY project, dialect, owner)
    ARRAY JOIN tallies AS tally`
}

/** Over each project's last `days` of traffic, or all of it. */
export async function readGaps(database: Database, project: string | null, days: number | null): Promise<GapCount[]> {
  const latest = await database.select<{ project: string; last: number }>(
    `SELECT project, max(start_time) AS last FROM internal.turns WHERE ${IN_PROJECT} GROUP BY project`,
    { project },
  )
  if (latest.length === 0) return []
  const froms = latest.map(({ last }) => (days === null ? 0 : Math.max(0, Math.floor(last) - days * DAY)))
  const isRecent = `project IN $projects AND turn_start >= ${Math.min(...froms)} AND turn_start >= ${literal(froms)}[indexOf($projects, project)]`
  const counted = (Object.keys(ROWS) as (keyof typeof ROWS)[]).map((rows) => countsIn(rows, isRecent))
  return database.select(
    `SELECT project, gap, sum(lacks) AS missing, sum(counts) AS total,
       argMinIf(dialect, (-lacks, dialect), lacks > 0 AND dialect IS NOT NULL) AS dialect_
     FROM (
       SELECT project, gap, dialect, sum(judged) AS lacks, sum(counted) AS counts FROM (
         SELECT *, if(gap = 'history' AND sum(counted) OVER (PARTITION BY project, gap, owner) < ${MIN_BASELINE_SAMPLES}, counted, lacking) AS judged
         FROM (${counted.join(' UNION ALL ')}) WHERE counted > 0)
       GROUP BY project, gap, dialect)
     GROUP BY project, gap ORDER BY project, indexOf($gaps, gap)`,
    { projects: latest.map((one) => one.project), gaps: [...GAPS] },
  )
}
