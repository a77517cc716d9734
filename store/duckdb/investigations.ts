import pLimit from 'p-limit'
import type { AgentOf, Investigations, Report, SampleCounts } from '../investigations.ts'
import type { Connect } from './database.ts'
import { execute, insert, inTransaction, type Parameters, select } from './rows.ts'

/** The closed turns, short of those of the agents in `$projects` and `$agents`. */
const CLOSED = `(
  FROM internal.turns ANTI JOIN (SELECT unnest($projects) AS project, unnest($agents) AS agent) USING (project, agent)
  WHERE is_agent AND closed)`

function leavingOut(except: AgentOf[]): Parameters {
  return { projects: except.map(({ project }) => project), agents: except.map(({ agent }) => agent) }
}

export function createInvestigations(connect: Connect): Investigations {
  const rows = <Row>(sql: string, parameters: Parameters): Promise<Row[]> =>
    connect((connection) => select<Row>(connection, sql, parameters))
  const oneAtATime = pLimit(1)
  const write: Connect = (work) =>
    oneAtATime(() => connect((connection) => inTransaction(connection, () => work(connection))))

  return {
    arrivals: (except) =>
      rows(
        `SELECT project, max(received_at) AS arrived_at FROM ${CLOSED}
         WHERE revision <= (SELECT scanned_revision FROM internal.progress) GROUP BY project ORDER BY project`,
        leavingOut(except),
      ),

    unexplained: (except) =>
      rows(
        `WITH struck AS (
           SELECT issue_id, max(start_time) AS last_struck, max(received_at) AS arrived_at
           FROM findings JOIN ${CLOSED} USING (turn_id)
           WHERE mark IS DISTINCT FROM 'wrong' GROUP BY issue_id),
         explained AS (SELECT issue_id, max(filed_at) AS filed_at FROM internal.reports GROUP BY issue_id)
         SELECT project, issue_id, arrived_at
         FROM issues JOIN struck USING (issue_id) LEFT JOIN explained USING (issue_id)
           LEFT JOIN (SELECT issue_id, decided_at FROM internal.issue_states) USING (issue_id)
         WHERE (state = 'open' AND filed_at IS NULL)
           OR (state = 'regressed' AND last_struck > resolved_at AND (filed_at IS NULL OR filed_at < decided_at))
         ORDER BY impact DESC, issue_id`,
        leavingOut(except),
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
        await execute(connection, 'DELETE FROM internal.readings WHERE turn_id IN (SELECT unnest($turnIds))', {
          turnIds: readings.map(({ turnId }) => turnId),
        })
        await execute(connection, 'DELETE FROM internal.findings WHERE finding_id IN (SELECT unnest($findingIds))', {
          findingIds: findings.map(({ findingId }) => findingId),
        })
        await insert(connection, 'readings', readings)
        await insert(connection, 'findings', findings)
      }),

    async samples(issues) {
      if (issues.length === 0) return new Map()
      const counts = await rows<SampleCounts & { issueId: string }>(
        `WITH wanted AS (
           SELECT DISTINCT issue_id, project, epoch_ms(since::BIGINT) AS since
           FROM (SELECT unnest($issueIds) AS issue_id, unnest($sinces) AS since) JOIN internal.findings USING (issue_id)),
         seen AS (
           SELECT wanted.issue_id, turn_id, start_time, picked = 'random' AS random,
             (wanted.issue_id, turn_id) IN (SELECT (issue_id, turn_id) FROM findings WHERE mark IS DISTINCT FROM 'wrong') AS hit
           FROM wanted JOIN internal.readings USING (project) JOIN internal.turns USING (turn_id) WHERE judged AND read_at >= since),
         counted AS (
           SELECT issue_id, project, count(turn_id) AS read, count(*) FILTER (random) AS random,
             count(*) FILTER (random AND hit) AS hits, min(start_time) AS earliest
           FROM wanted LEFT JOIN seen USING (issue_id) GROUP BY ALL)
         SELECT issue_id, read, random, hits, (
             SELECT count(*) FROM internal.turns t
             WHERE t.project = counted.project AND is_agent AND closed AND start_time >= earliest
               AND turn_id NOT IN (SELECT turn_id FROM internal.findings WHERE severity <> 'low' AND model IS NULL OR issue_id = counted.issue_id)
               AND turn_id NOT IN (SELECT turn_id FROM seen WHERE issue_id = counted.issue_id)) AS unread
         FROM counted`,
        { issueIds: issues.map(({ issueId }) => issueId), sinces: issues.map(({ since }) => String(since)) },
      )
      return new Map(counts.map(({ issueId, ...sample }) => [issueId, sample]))
    },

    saveReport: (report) =>
      write(async (connection) => {
        await execute(connection, 'DELETE FROM internal.reports WHERE report_id = $id', { id: report.reportId })
        const evidence = JSON.stringify(report.evidence, (_, value) =>
          typeof value === 'string' ? value.toWellFormed() : value,
        )
        await insert(connection, 'reports', [{ ...report, evidence }])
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
