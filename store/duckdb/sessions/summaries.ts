import type { DuckDBConnection } from '@duckdb/node-api'
import type { SessionDetail, SessionSummary } from '../../sessions.ts'
import { allOf, type Bind } from '../../statement.ts'
import { FLAGS, TURN_SUMMARY } from '../fragments.ts'
import { locateTraces } from '../locate.ts'
import { IN_PROJECT } from '../periods.ts'
import { select, selectOne } from '../rows.ts'
import { SESSION_COST, SEVERITY_LIST, SEVERITY_RANK } from '../views.ts'
import { selectBuilt } from './statement.ts'
import { near } from './totals.ts'

/** Sums up the sessions of the turns that meet a condition, the one that was active last first. */
export function readSummaries(connection: DuckDBConnection, where: (bind: Bind) => string): Promise<SessionSummary[]> {
  return selectBuilt(
    connection,
    (bind) => `
      WITH shown AS MATERIALIZED (
        SELECT project, session_id, turn_id, user_id, name, start_time, duration_ms, input_tokens, output_tokens, cost_usd,
          left(input, 300) AS input
        FROM internal.turns WHERE ${where(bind)}),
      by_rule AS (
        SELECT project, session_id, rule, max(${SEVERITY_RANK}) AS rank, count(*) AS findings,
          if(bool_and(model IS NOT NULL), max(model), NULL) AS model,
          first(message ORDER BY ${SEVERITY_RANK} DESC, start_time, finding_id) AS message
        FROM shown JOIN ${FLAGS} USING (project, turn_id) GROUP BY project, session_id, rule),
      flags AS (
        SELECT project, session_id,
          list({rule: rule, severity: ${SEVERITY_LIST}[rank], findings: findings, message: message, model: model}
            ORDER BY rank DESC, rule) AS flags
        FROM by_rule GROUP BY ALL),
      totals AS (
        SELECT project, session_id, arg_min(user_id, (start_time, turn_id)) AS user_id,
          arg_min(turn_id, (start_time, turn_id)) AS first_turn_id, arg_min(name, (start_time, turn_id)) AS name,
          arg_min_null(input, (start_time, turn_id)) AS input, min(start_time) AS start_time,
          max(start_time) AS last_turn_time, sum(duration_ms) AS duration_ms, count(*) AS turns,
          sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, ${SESSION_COST} AS cost_usd
        FROM shown GROUP BY project, session_id)
      SELECT totals.*, coalesce(flags, []) AS flags FROM totals LEFT JOIN flags USING (project, session_id)
      ORDER BY last_turn_time DESC, project`,
  )
}

export async function readSession(
  connection: DuckDBConnection,
  sessionId: string,
  project: string | undefined,
): Promise<SessionDetail | null> {
  const find = async (id: string, within: string | undefined): Promise<[SessionSummary | undefined, string]> => {
    const { key } = await selectOne<{ key: bigint }>(connection, 'SELECT hash($id::VARCHAR) AS key', { id })
    const revisions = await near(connection, `id_key = ${key}::UBIGINT`)
    const where = (bind: Bind): string =>
      allOf([revisions, `session_id = ${bind(id)}`, within && `project = ${bind(within)}`])
    return [(await readSummaries(connection, where))[0], revisions]
  }
  let [session, revisions] = await find(sessionId, project)
  for (const { revision } of session ? [] : await locateTraces(connection, [sessionId])) {
    const [turn] = await select<Pick<SessionSummary, 'project' | 'sessionId'>>(
      connection,
      `SELECT project, session_id FROM internal.turns WHERE revision = $revision AND turn_id = $sessionId AND ${IN_PROJECT}`,
      { revision, sessionId, project: project || null },
    )
    if (turn) [session, revisions] = await find(turn.sessionId, turn.project)
  }
  if (!session) return null
  const turns = await select<SessionDetail['turns'][number]>(
    connection,
    `SELECT ${TURN_SUMMARY}, coalesce(findings, 0) AS findings, ${SEVERITY_LIST}[rank] AS severity
     FROM internal.turns
     LEFT JOIN (SELECT turn_id, count(*) AS findings, max(${SEVERITY_RANK}) AS rank FROM ${FLAGS} GROUP BY turn_id) USING (turn_id)
     WHERE ${revisions} AND session_id = $sessionId AND project = $project ORDER BY start_time, turn_id`,
    { sessionId: session.sessionId, project: session.project },
  )
  return { session, turns }
}
