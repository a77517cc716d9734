import type { DuckDBConnection } from '@duckdb/node-api'
import type { Span } from '../span.ts'
import {
  PREVIEW_LENGTH,
  type Reads,
  type SessionDetail,
  type SessionPage,
  type SessionQuery,
  type SessionSummary,
  type TurnDetail,
} from '../telemetry.ts'
import type { TurnSummary } from '../turn.ts'
import type { Connect } from './database.ts'
import { inTransaction, type Parameters, select, selectOne } from './rows.ts'
import { fromSpanRow, type SpanRow } from './span-rows.ts'
import { SESSION_COST, SEVERITY_LIST, SEVERITY_RANK } from './views.ts'

export function createReads(connect: Connect): Reads {
  // A transaction gives all the statements of one read the same moment to look at.
  const read: Connect = (work) => connect((connection) => inTransaction(connection, () => work(connection)))
  return {
    projects: () =>
      read((connection) =>
        select(
          connection,
          `SELECT project, count_if(is_agent) AS turns, count_if(NOT is_agent) AS other_traces, sum(span_count) AS spans
           FROM internal.turns GROUP BY project ORDER BY project`,
        ),
      ),
    sessions: (query) => read((connection) => readSessions(connection, query)),
    session: (sessionId, project) => read((connection) => readSession(connection, sessionId, project ?? null)),
    turn: (traceId) => read((connection) => readTurn(connection, traceId)),
    span: (traceId, spanId) => read((connection) => readSpan(connection, traceId, spanId)),
    findings: () =>
      read((connection) =>
        select(
          connection,
          `SELECT f.* FROM internal.findings f JOIN internal.turns t USING (turn_id) ORDER BY t.start_time, t.turn_id, f.rowid`,
        ),
      ),
  }
}

/** The findings that flag a session. */
const FLAGS = `(
  FROM internal.findings
  WHERE issue_id NOT IN (SELECT issue_id FROM internal.issue_states WHERE state = 'muted')
    AND finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong'))`

function preview(column: string): string {
  return `if(length(${column}) > ${PREVIEW_LENGTH}, left(${column}, ${PREVIEW_LENGTH}) || '…', ${column}) AS ${column}`
}

const TURN_SUMMARY = `project, turn_id, session_id, user_id, name, agent, is_agent, closed, start_time, duration_ms,
  span_count, input_tokens, cached_input_tokens, cache_write_tokens, output_tokens, cost_usd`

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

type TraceRow = { turnId: string; revision: number; firstSeq: number; lastSeq: number }

async function locate(connection: DuckDBConnection, traceId: string): Promise<TraceRow | undefined> {
  const [trace] = await select<TraceRow>(connection, 'FROM internal.traces WHERE trace_id = $traceId', { traceId })
  return trace
}

async function readTurn(connection: DuckDBConnection, traceId: string): Promise<TurnDetail | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const { turnId, revision, firstSeq, lastSeq } = trace
  const ofTurn = <Row>(columns: string, table: string): Promise<Row[]> =>
    select(
      connection,
      `SELECT ${columns} FROM internal.${table} WHERE revision = $revision AND turn_id = $turnId ORDER BY rowid`,
      { revision, turnId },
    )
  const own = '* EXCLUDE (revision, project, turn_id)'
  const [turn] = await ofTurn<TurnSummary>(`${TURN_SUMMARY}, ${preview('input')}, ${preview('output')}`, 'turns')
  if (!turn) return null
  return {
    turn,
    messages: await ofTurn(`${own} REPLACE (${preview('text')})`, 'messages'),
    modelCalls: await ofTurn(own, 'model_calls'),
    toolCalls: await ofTurn(`${own} REPLACE (${preview('arguments')}, ${preview('result')})`, 'tool_calls'),
    findings: await select(
      connection,
      'SELECT f.*, mark FROM internal.findings f LEFT JOIN internal.marks USING (finding_id) WHERE f.turn_id = $turnId ORDER BY f.rowid',
      { turnId },
    ),
    spans: await select(
      connection,
      `SELECT trace_id, span_id, parent_span_id, name, kind, status, start_time, duration_ms FROM internal.spans
       WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id = $traceId ORDER BY start_ns, end_ns DESC, span_id`,
      { firstSeq, lastSeq, traceId },
    ),
  }
}

async function readSpan(connection: DuckDBConnection, traceId: string, spanId: string): Promise<Span | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const [row] = await select<SpanRow>(
    connection,
    'FROM internal.spans WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id = $traceId AND span_id = $spanId',
    { firstSeq: trace.firstSeq, lastSeq: trace.lastSeq, traceId, spanId },
  )
  return row ? fromSpanRow(row) : null
}
