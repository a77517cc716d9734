import type { DuckDBConnection } from '@duckdb/node-api'
import type { SessionDetail, SessionPage, SessionQuery, SessionSummary, Sessions } from '../sessions.ts'
import type { Connect } from './database.ts'
import { FLAGS, TURN_SUMMARY } from './fragments.ts'
import { type Parameters, select, selectOne } from './rows.ts'
import { SESSION_COST, SEVERITY_LIST, SEVERITY_RANK } from './views.ts'

export function createSessions(read: Connect): Sessions {
  return {
    list: (query) => read((connection) => readSessions(connection, query)),
    get: (sessionId, project) => read((connection) => readSession(connection, sessionId, project ?? null)),
  }
}

/** Sums up the sessions of the turns that meet a condition. Texts are fetched for one page of sessions only. */
function selectSessions(
  connection: DuckDBConnection,
  { where, order }: { where: string; order: string },
  parameters: Parameters & { limit: number; offset: number },
): Promise<SessionSummary[]> {
  return select(
    connection,
    `WITH flags AS (
       SELECT project, session_id, max(rank) AS worst,
         list({rule: rule, severity: ${SEVERITY_LIST}[rank], findings: findings} ORDER BY rank DESC, rule) AS flags
       FROM (
         SELECT project, session_id, rule, max(${SEVERITY_RANK}) AS rank, count(*) AS findings
         FROM internal.turns JOIN ${FLAGS} USING (project, turn_id) WHERE ${where} GROUP BY ALL)
       GROUP BY ALL),
     totals AS (
       SELECT project, session_id, arg_min(user_id, (start_time, turn_id)) AS user_id,
         arg_min(turn_id, (start_time, turn_id)) AS first_turn, min(start_time) AS start_time, max(start_time) AS active,
         sum(duration_ms) AS duration_ms, count(*) AS turns,
         sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, ${SESSION_COST} AS cost_usd
       FROM internal.turns WHERE ${where} GROUP BY project, session_id),
     page AS (FROM totals LEFT JOIN flags USING (project, session_id) ORDER BY ${order} LIMIT $limit OFFSET $offset)
     SELECT page.* EXCLUDE (first_turn, active, worst) REPLACE (coalesce(flags, []) AS flags), name, input
     FROM page JOIN (SELECT turn_id, name, left(input, 300) AS input FROM internal.turns) ON turn_id = first_turn
     ORDER BY ${order}`,
    parameters,
  )
}

async function readSessions(connection: DuckDBConnection, query: SessionQuery): Promise<SessionPage> {
  const where = '($project IS NULL OR project = $project) AND (is_agent OR $withOtherTraces)'
  const filter = { project: query.project ?? null, withOtherTraces: query.withOtherTraces }
  const sessions = await selectSessions(
    connection,
    { where, order: 'worst DESC NULLS LAST, active DESC, project, session_id' },
    { ...filter, limit: query.limit, offset: query.offset },
  )
  const counts = await selectOne<{ total: number; flagged: number }>(
    connection,
    `SELECT count(DISTINCT (project, session_id)) AS total,
       count(DISTINCT (project, session_id)) FILTER (turn_id IN (SELECT turn_id FROM ${FLAGS})) AS flagged
     FROM internal.turns WHERE ${where}`,
    filter,
  )
  return { sessions, ...counts }
}

async function readSession(
  connection: DuckDBConnection,
  sessionId: string,
  project: string | null,
): Promise<SessionDetail | null> {
  const where = 'session_id = $sessionId AND ($project IS NULL OR project = $project)'
  const [session] = await selectSessions(
    connection,
    { where, order: 'active DESC, project' },
    { sessionId, project, limit: 1, offset: 0 },
  )
  if (!session) return null
  const turns = await select<SessionDetail['turns'][number]>(
    connection,
    `SELECT ${TURN_SUMMARY}, coalesce(findings, 0) AS findings, ${SEVERITY_LIST}[rank] AS severity
     FROM internal.turns
     LEFT JOIN (SELECT turn_id, count(*) AS findings, max(${SEVERITY_RANK}) AS rank FROM ${FLAGS} GROUP BY turn_id) USING (turn_id)
     WHERE ${where} ORDER BY start_time, turn_id`,
    { sessionId, project: session.project },
  )
  return { session, turns }
}
