import type { Extent } from '../buckets.ts'
import { withRows } from '../buckets.ts'
import type { Severity } from '../finding.ts'
import {
  type ActivityCount,
  activityOf,
  COMPARED,
  type Example,
  type Exposure,
  ISSUE_STATES,
  type Issues,
  type TraitCounts,
} from '../issues.ts'
import type { Database } from './database.ts'
import { extentOf, FINDING, IN_PROJECT, inPeriods, MARKED, periodOf, SEVERITY_RANK, totalUsd } from './fragments.ts'
import { withInputs } from './inputs.ts'
import { issuesOf } from './views.ts'

const HITS = '(SELECT * FROM internal.findings WHERE issue_id = $issueId)'
const AGENT = "(toString(project), agent IS NULL, ifNull(toString(agent), ''))"

/** The turns that could have had the issue `$issueId`, and whether they did. Where no rule looks, only a read turn tells. */
const EXPOSED = `(
  SELECT turn_id, session_id, start_time, traits, turn_id IN (SELECT turn_id FROM ${HITS}) AS is_hit FROM internal.turns
  WHERE is_agent AND ${AGENT} IN (SELECT ${AGENT} FROM ${HITS}) AND (closed OR is_hit)
    AND (is_hit OR turn_id IN (SELECT turn_id FROM internal.readings WHERE judged) OR (SELECT countIf(model IS NULL) FROM ${HITS}) > 0))`

/** The issues that are muted, or resolved and not back. Only those that a person has decided on need a look. */
const SET_ASIDE = `
  SELECT issue_id FROM (${issuesOf('(SELECT * FROM internal.findings WHERE issue_id IN (SELECT issue_id FROM internal.issue_states))')})
  WHERE state IN ('muted', 'resolved')`

/** No more than these issues' own findings claim, where a resolved or muted one shares the turn. */
const wasteOfTurn = (unit: string): string =>
  `if(sum(wasted_${unit}) IS NULL, NULL, least(sum(wasted_${unit}), ifNull(min(turn_wasted_${unit}), sum(wasted_${unit})))) AS ${unit}`

const TOTALS = `
  SELECT count() AS affected_turns, sum(ms) AS wasted_ms_, sum(tokens) AS wasted_tokens_, ${totalUsd('usd', 'tokens')} AS wasted_usd_,
    (SELECT count() FROM internal.turns WHERE is_agent AND ${IN_PROJECT}) AS all_turns, toBool(sum(unknowns) > 0) AS at_least
  FROM (
    SELECT ${['ms', 'tokens', 'usd'].map(wasteOfTurn)}, countIf(wasted_ms IS NULL OR wasted_tokens IS NULL) AS unknowns
    FROM internal.findings WHERE ${IN_PROJECT} AND issue_id NOT IN (${SET_ASIDE}) GROUP BY turn_id)`

const EXPOSURE = 'count() AS turns, countIf(is_hit) AS affected'

export function createIssues(database: Database): Issues {
  const { select, selectOne } = database
  return {
    // How much an issue weighs depends on the latest turn of any, so all are summed up.
    list: ({ project = null, states = ISSUE_STATES, issueIds }) =>
      select(
        `SELECT * FROM (${issuesOf('internal.findings')})
         WHERE ${IN_PROJECT} AND state IN $states ${issueIds ? 'AND issue_id IN $issueIds' : ''} ORDER BY impact DESC, issue_id`,
        { project, states: [...states], issueIds: issueIds ?? [] },
      ),

    totals: (project) => selectOne(TOTALS, { project: project ?? null }),

    async examples(issueId, order, limit) {
      const worst = order === 'worst' ? `${SEVERITY_RANK} DESC, wasted_usd DESC, wasted_ms DESC,` : ''
      const sql = `SELECT ${FINDING}, mark, start_time FROM ${HITS} f ${MARKED} ORDER BY ${worst} start_time DESC, finding_id LIMIT $limit`
      return withInputs(database, await select<Example>(sql, { issueId, limit }))
    },

    exposure: (issueId, { from, to }) =>
      selectOne(`SELECT ${EXPOSURE} FROM ${EXPOSED} WHERE start_time > $from AND start_time <= $to`, {
        issueId,
        from,
        to,
      }),

    async trend(issueId, buckets) {
      const sql = `SELECT ${periodOf(buckets)} AS period, ${EXPOSURE} FROM ${EXPOSED} WHERE ${inPeriods(buckets)} GROUP BY period`
      return withRows(buckets, await select<Exposure & { period: number }>(sql, { issueId }), { turns: 0, affected: 0 })
    },

    async extent(issueId, of, { from, to }) {
      const turns = of === 'affected' ? `(SELECT start_time FROM ${HITS} WHERE is_agent)` : EXPOSED
      return (await select<Extent>(extentOf(turns), { issueId, from, to }))[0] ?? null
    },

    async activity(issueIds, project, buckets) {
      const counted = (of: string, key: string, table: string, turns: string): string => `
        SELECT '${of}' AS of, toString(${key}) AS key, ${periodOf(buckets)} AS period, ${turns} AS turns FROM ${table}
        WHERE is_agent AND ${IN_PROJECT} AND ${inPeriods(buckets)} GROUP BY key, period`
      const counts = await select<ActivityCount>(
        `${counted('byProject', 'project', 'internal.turns', 'count()')} UNION ALL
         ${counted('byIssue', 'issue_id', '(SELECT * FROM internal.findings WHERE issue_id IN $issueIds)', 'uniqExact(turn_id)')}`,
        { issueIds, project: project ?? null },
      )
      return activityOf(counts, buckets)
    },

    traits: (issueId) => countTraits(database, issueId),

    async seenBefore(issueIds, exceptTurnIds) {
      const seen = await select<{ issueId: string; severity: Severity }>(
        `SELECT issue_id, argMax(severity, ${SEVERITY_RANK}) AS severity_ FROM internal.findings
         WHERE closed AND issue_id IN $issueIds AND turn_id NOT IN $exceptTurnIds GROUP BY issue_id`,
        { issueIds, exceptTurnIds },
      )
      return new Map(seen.map((row) => [row.issueId, row.severity]))
    },

    setState: ({ issueId, project }, state, since, reason) =>
      database.put('issue_states', [
        state === 'open'
          ? { issueId, gone: 1 }
          : { issueId, project, state, since, reason: reason || null, decidedAt: Date.now() },
      ]),

    async mark(findingId, mark) {
      const found = await select<object>(
        'SELECT finding_id, project, turn_id, rule, span_ids FROM internal.findings WHERE finding_id = $findingId',
        { findingId },
      )
      const markedAt = Date.now()
      await database.put(
        'marks',
        mark ? found.map((finding) => ({ ...finding, mark, markedAt })) : [{ findingId, gone: 1 }],
      )
      return found.length > 0
    },

    tallies: (project) =>
      select(
        `SELECT rule, count() AS findings, countIf(mark = 'right') AS right_, countIf(mark = 'wrong') AS wrong
         FROM internal.findings f ${MARKED} WHERE model IS NULL AND ${IN_PROJECT} GROUP BY rule`,
        { project: project ?? null },
      ),
  }
}

const HAS_TOOL = `ifNull(has(traits, (SELECT concat('tool\\t', min(tool)) FROM ${HITS})), 0)`

async function countTraits(database: Database, issueId: string): Promise<TraitCounts> {
  const { sameTool } = await database.selectOne<{ sameTool: boolean }>(
    `SELECT toBool(uniqExact(session_id) >= ${COMPARED.othersWithTool}) AS same_tool FROM ${EXPOSED} WHERE ${HAS_TOOL} AND NOT is_hit`,
    { issueId },
  )
  // The turns of one session are alike, so each session speaks once on each side. The empty trait counts them all.
  const [sides, ...traits] = await database.select<TraitCounts['traits'][number]>(
    `SELECT splitByChar('\\t', trait)[1] AS name, splitByChar('\\t', trait)[2] AS value,
       countIf(is_hit) AS affected, countIf(NOT is_hit) AS others, min(start_time) AS first_seen
     FROM (
       SELECT * FROM (
         SELECT * FROM ${EXPOSED} WHERE is_hit OR ${sameTool ? HAS_TOOL : 'true'} ORDER BY turn_id LIMIT 1 BY session_id, is_hit)
       ORDER BY start_time DESC LIMIT ${COMPARED.sessions} BY is_hit)
     ARRAY JOIN arrayPushFront(traits, '') AS trait
     GROUP BY trait HAVING count() > 1 OR trait = '' ORDER BY first_seen, trait`,
    { issueId },
  )
  return { affected: sides?.affected ?? 0, others: sides?.others ?? 0, sameTool, traits }
}
