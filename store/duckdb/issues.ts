import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit from 'p-limit'
import { withRows } from '../buckets.ts'
import type { Severity } from '../finding.ts'
import {
  type ActivityCount,
  activityOf,
  COMPARED,
  type Exposure,
  ISSUE_STATES,
  type Issues,
  type TraitCounts,
} from '../issues.ts'
import type { Parameters } from '../statement.ts'
import type { Connect } from './database.ts'
import { byPeriod, extentOf, IN_PROJECT, periodOf, periodParameters } from './periods.ts'
import { select, selectOne } from './rows.ts'
import { FIGURE_SLICES } from './summaries/figures.ts'
import { slicesIn } from './summaries/slices.ts'
import { STRUCK_TURNS, withTurns } from './summaries/struck.ts'
import type { Summaries } from './summaries/upkeep.ts'
import { issuesOf, SEVERITY_RANK, totalUsd } from './views.ts'

/** The turns that could have had the issue `$issueId`, and whether they did. Where no rule looks, only a read turn tells. */
const EXPOSED = `(
  WITH hit AS (
    SELECT DISTINCT turn_id, project, agent FROM internal.findings JOIN internal.turns USING (project, turn_id)
    WHERE issue_id = $issueId)
  SELECT turn_id, session_id, start_time, traits, turn_id IN (SELECT turn_id FROM hit) AS affected
  FROM internal.turns t SEMI JOIN hit ON t.project = hit.project AND t.agent IS NOT DISTINCT FROM hit.agent
  WHERE is_agent AND (closed OR affected) AND (affected OR turn_id IN (SELECT turn_id FROM internal.readings WHERE judged)
    OR EXISTS (FROM internal.findings WHERE issue_id = $issueId AND model IS NULL)))`

const STRUCK = withTurns('internal.findings')
const WITH_IDS = `(SELECT *, session_key AS session_id, user_key AS user_id FROM ${STRUCK})`
const ISSUES = `(${issuesOf(WITH_IDS)})`

/** The issues that are muted, or resolved and not back. Only those that a person has decided on need a look. */
const SET_ASIDE = `
  SELECT issue_id FROM (${issuesOf(`${WITH_IDS} SEMI JOIN internal.issue_states USING (issue_id)`)})
  WHERE state IN ('muted', 'resolved')`

const EXPOSURE = 'count(*) AS turns, count(*) FILTER (affected) AS affected'

export function createIssues(connect: Connect, { reading, reusing }: Summaries): Issues {
  const rows = <Row>(sql: string, parameters: Parameters): Promise<Row[]> =>
    connect((connection) => select<Row>(connection, sql, parameters))
  // Two writes to one key at the same time would conflict.
  const oneAtATime = pLimit(1)
  const write = (sql: string, parameters: Parameters): Promise<unknown[]> => oneAtATime(() => rows(sql, parameters))

  return {
    list({ project = null, states = ISSUE_STATES, issueIds = null }) {
      const parameters = { project, states: [...states] }
      const wanted = `WHERE ${IN_PROJECT} AND list_contains($states, state) ORDER BY impact DESC, issue_id`
      if (!issueIds)
        return reusing(STRUCK_TURNS)(['issues', parameters], (connection) =>
          select(connection, `FROM ${ISSUES} ${wanted}`, parameters),
        )
      // Alerts ask for those that the batch in hand has found, so these are never behind.
      return reading(STRUCK_TURNS)((connection) =>
        select(connection, `FROM (FROM ${ISSUES} WHERE issue_id IN (SELECT unnest($issueIds))) ${wanted}`, {
          ...parameters,
          issueIds,
        }),
      )
    },

    totals: (project) =>
      reusing(STRUCK_TURNS, FIGURE_SLICES)(['totals', project], (connection) =>
        selectOne(
          connection,
          `SELECT count(*) AS affected_turns, sum(turn_wasted_ms) AS wasted_ms, sum(turn_wasted_tokens) AS wasted_tokens,
             ${totalUsd('turn_wasted_usd', 'turn_wasted_tokens')} AS wasted_usd,
             (SELECT coalesce(sum(turns), 0) FROM internal.figure_slices WHERE kind = 'turn' AND ${IN_PROJECT}) AS all_turns,
             coalesce(bool_or(partly_unknown), false) AS at_least
           FROM (
             -- No more than these issues' own findings claim, where a resolved or muted one shares the turn.
             SELECT ${['ms', 'tokens', 'usd'].map((unit) => `if(sum(wasted_${unit}) IS NULL, NULL, least(sum(wasted_${unit}), min(turn_wasted_${unit}))) AS turn_wasted_${unit}`)},
               bool_or(wasted_ms IS NULL OR wasted_tokens IS NULL) AS partly_unknown
             FROM internal.findings
             WHERE ${IN_PROJECT} AND issue_id NOT IN (${SET_ASIDE})
             GROUP BY turn_id)`,
          { project: project ?? null },
        ),
      ),

    examples: (issueId, order, limit) =>
      rows(
        `SELECT f.*, mark, session_id, start_time, left(input, 300) AS input
         FROM internal.findings f JOIN internal.turns USING (turn_id) LEFT JOIN internal.marks USING (finding_id)
         WHERE issue_id = $issueId
         ORDER BY ${order === 'worst' ? `${SEVERITY_RANK} DESC, wasted_usd DESC, wasted_ms DESC,` : ''} start_time DESC, finding_id
         LIMIT $limit`,
        { issueId, limit },
      ),

    exposure: (issueId, { from, to }) =>
      connect((connection) =>
        selectOne(
          connection,
          `SELECT ${EXPOSURE} FROM (SELECT epoch_us(start_time) / 1000 AS ms, affected FROM ${EXPOSED}) WHERE ms > $from AND ms <= $to`,
          { issueId, from, to },
        ),
      ),

    async trend(issueId, buckets) {
      const sql = `SELECT period, ${EXPOSURE} FROM ${byPeriod(EXPOSED)} GROUP BY period`
      const counts = await rows<Exposure & { period: number }>(sql, { issueId, ...periodParameters(buckets) })
      return withRows(buckets, counts, { turns: 0, affected: 0 })
    },

    extent: (issueId, of, { from, to }) =>
      extentOf(connect, of === 'affected' ? `(FROM ${EXPOSED} WHERE affected)` : EXPOSED, { issueId, from, to }),

    async activity(issueIds, project, buckets) {
      const counts = await reusing(STRUCK_TURNS, FIGURE_SLICES)(
        ['activity', issueIds, project, buckets],
        async (connection) =>
          select<ActivityCount>(
            connection,
            `SELECT 'byProject' AS "of", project AS key, slices.key AS period, sum(turns) AS turns
           FROM ${await slicesIn(connection, FIGURE_SLICES, buckets)} slices WHERE kind = 'turn' AND turns > 0 AND ${IN_PROJECT} GROUP BY ALL
           UNION ALL
           SELECT 'byIssue', issue_id, ${periodOf('start_time', buckets)} AS period, count(DISTINCT key) FROM ${STRUCK}
           WHERE is_agent AND ${IN_PROJECT} AND period IS NOT NULL AND issue_id IN (SELECT unnest($issueIds)) GROUP BY ALL`,
            { issueIds, project: project ?? null },
          ),
      )
      return activityOf(counts, buckets)
    },

    traits: (issueId) => connect((connection) => countTraits(connection, issueId)),

    async seenBefore(issueIds, exceptTurnIds) {
      const seen = await rows<{ issueId: string; severity: Severity }>(
        `SELECT issue_id, arg_max(severity, ${SEVERITY_RANK}) AS severity FROM internal.findings JOIN internal.turns USING (turn_id)
         WHERE closed AND issue_id IN (SELECT unnest($issueIds)) AND turn_id NOT IN (SELECT unnest($exceptTurnIds))
         GROUP BY issue_id`,
        { issueIds, exceptTurnIds },
      )
      return new Map(seen.map((row) => [row.issueId, row.severity]))
    },

    async setState({ issueId, project }, state, since, reason) {
      await (state === 'open'
        ? write('DELETE FROM internal.issue_states WHERE issue_id = $issueId', { issueId })
        : write(
            'INSERT OR REPLACE INTO internal.issue_states VALUES ($issueId, $state, epoch_ms($since), $reason, epoch_ms($now), $project)',
            {
              issueId,
              project,
              state,
              since,
              reason: reason || null,
              now: Date.now(),
            },
          ))
    },

    async mark(findingId, mark) {
      const [finding] = await rows('SELECT 1 FROM internal.findings WHERE finding_id = $findingId', { findingId })
      await (mark
        ? write(
            `INSERT OR REPLACE INTO internal.marks
             SELECT finding_id, $mark, now(), project, turn_id, rule, span_ids FROM internal.findings WHERE finding_id = $findingId`,
            { findingId, mark },
          )
        : write('DELETE FROM internal.marks WHERE finding_id = $findingId', { findingId }))
      return finding !== undefined
    },

    tallies: (project) =>
      rows(
        `SELECT rule, count(*) AS findings, count(*) FILTER (mark = 'right') AS "right", count(*) FILTER (mark = 'wrong') AS wrong
         FROM findings WHERE model IS NULL AND ${IN_PROJECT} GROUP BY rule`,
        { project: project ?? null },
      ),
  }
}

async function countTraits(connection: DuckDBConnection, issueId: string): Promise<TraitCounts> {
  // The turns of one session are alike, so each session speaks once on each side.
  await select(
    connection,
    `CREATE TEMP TABLE compared AS
     WITH marked AS (
       SELECT *, list_contains(traits, (SELECT 'tool' || chr(9) || min(tool) FROM internal.findings WHERE issue_id = $issueId)) AS has_tool
       FROM ${EXPOSED}),
     choice AS (
       SELECT count(DISTINCT session_id) FILTER (has_tool AND NOT affected) >= ${COMPARED.othersWithTool} AS same_tool FROM marked)
     FROM (
       SELECT affected, start_time, traits, same_tool FROM marked, choice WHERE affected OR has_tool OR NOT same_tool
       QUALIFY row_number() OVER (PARTITION BY session_id, affected ORDER BY turn_id) = 1)
     QUALIFY row_number() OVER (PARTITION BY affected ORDER BY start_time DESC) <= ${COMPARED.sessions}`,
    { issueId },
  )
  const counts = 'count(*) FILTER (compared.affected) AS affected, count(*) FILTER (NOT compared.affected) AS others'
  const sides = await selectOne<Omit<TraitCounts, 'traits'>>(
    connection,
    `SELECT ${counts}, coalesce(bool_or(same_tool), false) AS same_tool FROM compared`,
  )
  const traits = await select<TraitCounts['traits'][number]>(
    connection,
    `SELECT split_part(trait, chr(9), 1) AS name, split_part(trait, chr(9), 2) AS value, ${counts}, min(start_time) AS first_seen
     FROM (SELECT affected, start_time, unnest(traits) AS trait FROM compared) AS compared
     GROUP BY trait HAVING count(*) > 1 ORDER BY first_seen, trait`,
  )
  return { ...sides, traits }
}
