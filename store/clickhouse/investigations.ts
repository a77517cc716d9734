import pLimit from 'p-limit'
import { WEEK } from '../buckets.ts'
import { groupBy } from '../group.ts'
import { evidenceText, type Investigations, type Report, type SampleCounts } from '../investigations.ts'
import type { Database } from './database.ts'
import type { Revisions } from './feed/changes.ts'
import { withTurnFacts } from './feed/findings.ts'
import { FLAGGED_TURNS } from './fragments.ts'
import { issuesOf } from './views.ts'

const CLOSED = '(SELECT * FROM internal.turns WHERE is_agent AND closed)'
const NOT_WRONG = "finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong')"
const OWNER = "toString(project) AS project_, agent IS NULL AS is_nameless, ifNull(toString(agent), '') AS agent_"

/** A busy hour gets no more picks than a quiet one, so each cohort is counted apart: the turns that one picking was the first to see. */
const SAMPLES = `
  WITH wanted AS (
    SELECT DISTINCT issue_id, toString(project) AS project_, toFloat64($sinces[indexOf($issueIds, issue_id)]) AS since
    FROM internal.findings WHERE issue_id IN $issueIds),
  readings AS (SELECT *, toString(project) AS project_ FROM internal.readings WHERE project IN (SELECT project_ FROM wanted)),
  reach AS (
    SELECT ${OWNER}, min(start_time) - ${WEEK} AS earliest FROM internal.turns WHERE turn_id IN (SELECT turn_id FROM readings)
    GROUP BY project_, is_nameless, agent_),
  placed AS (
    SELECT project_, turn_id, arrayFirst(time -> time >= received_at, pickings) AS cohort, turn_id NOT IN ${FLAGGED_TURNS} AS is_eligible
    FROM (
      SELECT * FROM (SELECT turn_id, start_time, received_at, ${OWNER} FROM ${CLOSED}) t
      JOIN reach USING (project_, is_nameless, agent_) WHERE start_time >= earliest) near
    JOIN (SELECT project_, arraySort(groupUniqArray(picked_at)) AS pickings FROM readings GROUP BY project_) p USING (project_)),
  cohorts AS (SELECT project_, cohort, countIf(is_eligible) AS eligible FROM placed GROUP BY project_, cohort),
  judged AS (
    SELECT issue_id, cohort, count() AS seen, countIf(is_eligible) AS eligible_seen, countIf(picked = 'random') AS by_chance,
      countIf(picked = 'random' AND (issue_id, turn_id) IN (
        SELECT issue_id, turn_id FROM internal.findings WHERE model IS NOT NULL AND ${NOT_WRONG})) AS struck
    FROM (SELECT turn_id, cohort, is_eligible FROM placed WHERE turn_id IN (SELECT turn_id FROM readings)) p
    JOIN (SELECT issue_id, turn_id, picked FROM wanted JOIN readings USING (project_) WHERE judged AND read_at >= since) r USING (turn_id)
    GROUP BY issue_id, cohort)
  SELECT issue_id, ifNull(seen, 0) AS read, ifNull(by_chance, 0) AS random, ifNull(struck, 0) AS hits,
    eligible - ifNull(eligible_seen, 0) AS unread
  FROM (SELECT issue_id, cohort, eligible FROM wanted JOIN cohorts USING (project_)) c LEFT JOIN judged USING (issue_id, cohort)`

const UNEXPLAINED = `
  SELECT project, issue_id, arrived_at FROM (
    SELECT * FROM (${issuesOf('internal.findings')}) i
    JOIN (
      SELECT issue_id, max(start_time) AS last_struck, max(received_at) AS arrived_at FROM internal.findings
      WHERE is_agent AND closed AND ${NOT_WRONG} AND NOT (project = $project AND ifNull(agent = $agent, false)) GROUP BY issue_id) s
    USING (issue_id))
  WHERE (state = 'open' AND issue_id NOT IN (SELECT issue_id FROM internal.reports))
    OR (state = 'regressed' AND last_struck > resolved_at AND issue_id NOT IN (
      SELECT issue_id FROM internal.reports r JOIN internal.issue_states d USING (issue_id) WHERE filed_at >= decided_at))
  ORDER BY impact DESC, issue_id`

export function createInvestigations(database: Database, revisions: Revisions): Investigations {
  const { select } = database
  const oneAtATime = pLimit(1)
  const turnIdsOf = async (sql: string, turnIds: string[]): Promise<string[]> =>
    (await select<{ turnId: string }>(sql, { turnIds })).map(({ turnId }) => turnId)

  return {
    arrivals: (only) =>
      select(
        `SELECT project, max(received_at) AS arrived_at FROM ${CLOSED}
         WHERE revision <= $scanned AND (project != $project OR agent = $agent) GROUP BY project ORDER BY project`,
        { ...only, scanned: revisions.scanned },
      ),

    unexplained: (except = { project: '', agent: '' }) => select(UNEXPLAINED, { ...except }),

    foundHealthy: (turnIds) =>
      turnIdsOf(
        `SELECT turn_id FROM internal.readings WHERE judged AND turn_id IN $turnIds
           AND turn_id NOT IN (SELECT turn_id FROM internal.findings WHERE model IS NOT NULL)`,
        turnIds,
      ),

    // The findings go first: a turn that counts as read is not read again.
    saveReadings: (readings, findings) =>
      oneAtATime(async () => {
        const sql = 'SELECT turn_id FROM internal.readings WHERE turn_id IN $turnIds'
        const earlier = await turnIdsOf(
          sql,
          readings.map(({ turnId }) => turnId),
        )
        await database.put(
          'findings',
          await withTurnFacts(
            database,
            findings.map((finding, n) => ({ ...finding, n })),
          ),
        )
        await database.put(
          'readings',
          readings.filter(({ turnId }) => !earlier.includes(turnId)),
        )
      }),

    async samples(issues) {
      if (issues.length === 0) return new Map()
      const counts = await select<SampleCounts & { issueId: string }>(SAMPLES, {
        issueIds: issues.map(({ issueId }) => issueId),
        sinces: issues.map(({ since }) => String(since)),
      })
      const byIssue = groupBy(counts, ({ issueId }) => issueId)
      return new Map(issues.map(({ issueId }) => [issueId, byIssue.get(issueId) ?? []]))
    },

    saveReport: (report) => database.put('reports', [{ ...report, evidence: evidenceText(report) }]),

    async reports(issueId) {
      const stored = await select<Omit<Report, 'evidence'> & { evidence: string }>(
        'SELECT * EXCEPT (edition, gone) FROM internal.reports WHERE issue_id = $issueId ORDER BY filed_at DESC',
        { issueId },
      )
      return stored.map((report) => ({ ...report, evidence: JSON.parse(report.evidence) }))
    },
  }
}
