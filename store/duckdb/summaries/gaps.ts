import type { DuckDBConnection } from '@duckdb/node-api'
import { DAY } from '../../buckets.ts'
import { ALL_TIME } from '../../extent.ts'
import { GAP_CHECKS } from '../../gap-checks.ts'
import { groupBy } from '../../group.ts'
import { type GapCount, MIN_BASELINE_SAMPLES } from '../../history.ts'
import { IN_PROJECT } from '../periods.ts'
import { select } from '../rows.ts'
import { type Sliced, sliced, slicesIn } from './slices.ts'

const ORDER = Object.keys(GAP_CHECKS)

function countsIn(rows: string): string {
  const checks = Object.entries(GAP_CHECKS).filter(([, [own]]) => own === rows)
  return `
    SELECT key, project, dialect, agent, unnest([${checks.map(([gap]) => `'${gap}'`)}]) AS gap,
      unnest([${checks.map(([, [, counts, missing]]) => `count_if(${counts} AND ${missing})`)}]) AS missing,
      unnest([${checks.map(([, [, counts]]) => `count_if(${counts})`)}]) AS total
    FROM ${rows} GROUP BY key, project, dialect, agent`
}

export const GAP_SLICES: Sliced = sliced(
  'gap_slices',
  ({ turns, near }) => `
    WITH chosen AS MATERIALIZED (
      SELECT key, project, hash(turn_id) AS turn, start_time, agent, is_agent, closed, dialect, has_root, offers_tools,
        dropped_attributes, tool_calls, span_count, input IS NULL AS no_input, output IS NULL AS no_output,
        hash(turn_id) IN (SELECT hash(turn_id) FROM internal.model_calls WHERE ${near} AND finish_reason = 'tools') AS asks_for_tools
      FROM ${turns}),
    owners AS (SELECT key, project, dialect, NULL::VARCHAR AS agent, turn FROM chosen),
    tools AS (
      FROM (
        SELECT hash(turn_id) AS turn, failed, source, arguments IS NULL AS no_arguments, result IS NULL AS no_result
        FROM internal.tool_calls WHERE ${near})
      JOIN owners USING (turn)),
    models AS (
      FROM (
        SELECT hash(turn_id) AS turn, kind, failed, finish_reason, input_tokens, cached_input_tokens, cost_usd
        FROM internal.model_calls WHERE ${near})
      JOIN owners USING (turn))
    SELECT key, project, count(*) AS all_turns, max(start_time) AS last_time FROM chosen GROUP BY key, project
    ${['chosen', 'tools', 'models'].map((rows) => `UNION ALL BY NAME ${countsIn(rows)}`).join(' ')}`,
)

/** Over each project's last `days` of traffic, or all of it. */
export async function readGaps(
  connection: DuckDBConnection,
  project: string | null,
  days: number | null,
): Promise<GapCount[]> {
  const latest = await select<{ project: string; last: number }>(
    connection,
    `SELECT project, max(last_time) AS last FROM internal.gap_slices WHERE ${IN_PROJECT} GROUP BY project ORDER BY project`,
    { project },
  )
  const counts: GapCount[] = []
  for (const [from, some] of groupBy(latest, ({ last }) =>
    days === null ? 0 : Math.max(0, Math.floor(last) - days * DAY),
  )) {
    const sql = `
      WITH counted AS (
        SELECT project, gap, dialect, agent, sum(missing) AS missing, sum(total) AS total
        FROM ${await slicesIn(connection, GAP_SLICES, [{ from, to: ALL_TIME.to }])}
        WHERE total > 0 AND project IN (SELECT unnest($projects)) GROUP BY ALL),
      judged AS (
        SELECT * REPLACE (
          if(gap = 'history' AND sum(total) OVER (PARTITION BY project, gap, agent) < ${MIN_BASELINE_SAMPLES}, total, missing) AS missing)
        FROM counted)
      SELECT project, gap, sum(missing) AS missing, sum(total) AS total,
        first(dialect ORDER BY missing DESC, dialect) FILTER (missing > 0 AND dialect IS NOT NULL) AS dialect
      FROM (SELECT project, gap, dialect, sum(missing) AS missing, sum(total) AS total FROM judged GROUP BY ALL) GROUP BY project, gap`
    counts.push(...(await select<GapCount>(connection, sql, { projects: some.map((one) => one.project) })))
  }
  const byProject = groupBy(counts, (count) => count.project)
  return latest.flatMap(
    (one) => byProject.get(one.project)?.sort((a, b) => ORDER.indexOf(a.gap) - ORDER.indexOf(b.gap)) ?? [],
  )
}
