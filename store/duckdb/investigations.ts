import { groupBy } from '../group.ts'
import { evidenceText, type Investigations, type Report, type SampleCounts } from '../investigations.ts'
import type { Connect } from './database.ts'
import { FLAGGED_TURNS } from './fragments.ts'
import { insert } from './insert.ts'
import { accessRecords } from './records.ts'
import { execute, select } from './rows.ts'

const CLOSED = '(FROM internal.turns WHERE is_agent AND closed)'

/**
 * A busy hour gets no more picks than a quiet one, so each cohort is counted apart: the turns that one picking was the
 * first to see. The large table is counted once, whatever the number of issues.
 */
const SAMPLES = `
  WITH wanted AS (
    SELECT DISTINCT issue_id, project, epoch_ms(since::BIGINT) AS since
    FROM (SELECT unnest($issueIds) AS issue_id, unnest($sinces) AS since) JOIN internal.findings USING (issue_id)),
  readings AS (FROM internal.readings SEMI JOIN wanted USING (project)),
  reach AS (
    SELECT t.project, agent, min(start_time) - INTERVAL 7 DAY AS earliest FROM readings JOIN internal.turns t USING (turn_id) GROUP BY ALL),
  placed AS MATERIALIZED (
    SELECT t.project, turn_id, coalesce(p.picked_at, 'infinity') AS cohort, turn_id NOT IN ${FLAGGED_TURNS} AS eligible
    FROM ${CLOSED} t JOIN reach r ON t.project = r.project AND t.agent IS NOT DISTINCT FROM r.agent AND start_time >= earliest
    ASOF LEFT JOIN (SELECT DISTINCT project, picked_at FROM readings) p ON t.project = p.project AND t.received_at <= p.picked_at),
  cohorts AS (SELECT project, cohort, count(*) FILTER (eligible) AS eligible FROM placed GROUP BY ALL),
  judged AS (
    SELECT issue_id, cohort, count(*) AS read, count(*) FILTER (eligible) AS eligible, count(*) FILTER (picked = 'random') AS random,
      count(*) FILTER (picked = 'random' AND (issue_id, turn_id) IN (
        SELECT (issue_id, turn_id) FROM findings WHERE model IS NOT NULL AND mark IS DISTINCT FROM 'wrong')) AS hits
    FROM wanted JOIN readings USING (project) JOIN placed USING (turn_id) WHERE judged AND read_at >= since GROUP BY ALL)
  SELECT issue_id, coalesce(read, 0) AS read, coalesce(random, 0) AS random, coalesce(hits, 0) AS hits,
    cohorts.eligible - coalesce(judged.eligible, 0) AS unread
  FROM wanted JOIN cohorts USING (project) LEFT JOIN judged USING (issue_id, cohort)`

export function createInvestigations(connect: Connect): Investigations {
  const { rows, write } = accessRecords(connect)

  return {
    arrivals: (only) =>
      rows(
        `SELECT project, max(received_at) AS arrived_at FROM ${CLOSED}
         WHERE revision <= (SELECT scanned_revision FROM internal.progress) AND (project <> $project OR agent = $agent)
         GROUP BY project ORDER BY project`,
        { ...only },
      ),

    unexplained: (except = { project: '', agent: '' }) =>
      rows(
        `WITH struck AS (
           SELECT issue_id, max(start_time) AS last_struck, max(received_at) AS arrived_at
           FROM findings JOIN ${CLOSED} USING (project, turn_id)
           WHERE mark IS DISTINCT FROM 'wrong' AND NOT (project = $project AND agent IS NOT DISTINCT FROM $agent) GROUP BY issue_id),
         explained AS (SELECT issue_id, max(filed_at) AS filed_at FROM internal.reports GROUP BY issue_id)
         SELECT project, issue_id, arrived_at
         FROM issues JOIN struck USING (issue_id) LEFT JOIN explained USING (issue_id)
           LEFT JOIN (SELECT issue_id, decided_at FROM internal.issue_states) USING (issue_id)
         WHERE (state = 'open' AND filed_at IS NULL)
           OR (state = 'regressed' AND last_struck > resolved_at AND (filed_at IS NULL OR filed_at < decided_at))
         ORDER BY impact DESC, issue_id`,
        { ...except },
      ),

    async foundHealthy(turnIds) {
      const healthy = await rows<{ turnId: string }>(
        `SELECT turn_id FROM internal.readings WHERE judged AND turn_id IN (SELECT unnest($turnIds))
           AND turn_id NOT IN (SELECT turn_id FROM internal.findings WHERE model IS NOT NULL)`,
        { turnIds },
      )
      return healthy.map(({ turnId }) => turnId)
    },

    saveReadings: (readings, findings) =>
      write(async (connection) => {
        const earlier = await select<{ turnId: string }>(
          connection,
          'SELECT turn_id FROM internal.readings WHERE turn_id IN (SELECT unnest($turnIds))',
          { turnIds: readings.map(({ turnId }) => turnId) },
        )
        await execute(connection, 'DELETE FROM internal.findings WHERE finding_id IN (SELECT unnest($findingIds))', {
          findingIds: findings.map(({ findingId }) => findingId),
        })
        await insert(
          connection,
          'readings',
          readings.filter(({ turnId }) => !earlier.some((one) => one.turnId === turnId)),
        )
        await insert(connection, 'findings', findings)
      }),

    async samples(issues) {
      if (issues.length === 0) return new Map()
      const counts = await rows<SampleCounts & { issueId: string }>(SAMPLES, {
        issueIds: issues.map(({ issueId }) => issueId),
        sinces: issues.map(({ since }) => String(since)),
      })
      const byIssue = groupBy(counts, ({ issueId }) => issueId)
      return new Map(issues.map(({ issueId }) => [issueId, byIssue.get(issueId) ?? []]))
    },

    saveReport: (report) =>
      write(async (connection) => {
        await execute(connection, 'DELETE FROM internal.reports WHERE report_id = $id', { id: report.reportId })
        await insert(connection, 'reports', [{ ...report, evidence: evidenceText(report) }])
      }),

    async reports(issueId) {
      const stored = await rows<Omit<Report, 'evidence'> & { evidence: string }>(
        'FROM internal.reports WHERE issue_id = $issueId ORDER BY filed_at DESC',
        { issueId },
      )
      return stored.map((report) => ({ ...report, evidence: JSON.parse(report.evidence) }))
    },
  }
}
