import type { DuckDBConnection } from '@duckdb/node-api'
import { spansOf } from '../gathering.ts'
import { PREVIEW, type Reads, type StoredToolCall, type TurnDetail } from '../reads.ts'
import { type Span, spanAmong } from '../span.ts'
import { fromSpanRow, type SpanRow } from '../span-rows.ts'
import type { SpanOutline, TurnSummary } from '../turn.ts'
import type { Connect } from './database.ts'
import { readExisting } from './existing.ts'
import { TURN_SUMMARY } from './fragments.ts'
import { readLabels } from './labels.ts'
import { type Located, locateTraces } from './locate.ts'
import { readMatches } from './matches.ts'
import { MESSAGES } from './messages.ts'
import { select, selectOne } from './rows.ts'
import { untilScanned } from './scanned.ts'
import { FIGURE_SLICES } from './summaries/figures.ts'
import type { Summaries } from './summaries/upkeep.ts'
import { loadTurns } from './ties.ts'

export function createReads(read: Connect, { reusing }: Summaries): Reads {
  return {
    projects: () =>
      reusing(FIGURE_SLICES)(['projects'], (connection) =>
        select(
          connection,
          `SELECT project, sum(turns) AS turns, sum(other_traces) AS other_traces, sum(spans) AS spans
           FROM internal.figure_slices WHERE kind = 'turn' GROUP BY project ORDER BY project`,
        ),
      ),
    turn: (traceId) => read((connection) => readTurn(connection, traceId)),
    untilScanned: (traceIds, signal) => untilScanned(read, traceIds, signal),
    toolCall: (traceId, callId) => read((connection) => readToolCall(connection, traceId, callId)),
    matches: (query) => read((connection) => readMatches(connection, query)),
    span: (traceId, spanId) => read((connection) => readSpan(connection, traceId, spanId)),
    spansOfTurns: (turnIds) => read(async (connection) => (await loadTurns(connection, turnIds)).map(spansOf)),
    retoldTurn: (traceId) => read((connection) => readRetoldTurn(connection, traceId)),
    existing: (ids) => read((connection) => readExisting(connection, ids)),
    findings: () =>
      read((connection) =>
        select(
          connection,
          `SELECT f.* FROM internal.findings f JOIN internal.turns t USING (turn_id) ORDER BY t.start_time, t.turn_id, f.rowid`,
        ),
      ),
  }
}

function preview(column: string, length: number | string): string {
  return `if(length(${column}) > ${length}, left(${column}, ${length}) || '…', ${column}) AS ${column}`
}

const OWN_COLUMNS = '* EXCLUDE (revision, project, turn_id)'
const MESSAGE_LENGTH = `greatest(${PREVIEW.call}, least(${PREVIEW.message}, ${PREVIEW.allMessages} // count(*) OVER ()))`
const MESSAGE = `${OWN_COLUMNS} REPLACE (${preview('text', MESSAGE_LENGTH)}), length(text) > ${MESSAGE_LENGTH} AS cut,
  left(md5(text), 12) AS digest`
const TOOL_CALLS = `${OWN_COLUMNS} REPLACE (${preview('arguments', PREVIEW.call)}, ${preview('result', PREVIEW.call)}),
  left(md5(arguments), 12) AS arguments_digest, left(md5(result), 12) AS result_digest`
const TURN = `${TURN_SUMMARY}, ${preview('input', PREVIEW.message)}, ${preview('output', PREVIEW.message)}`

async function locate(connection: DuckDBConnection, traceId: string): Promise<Located | undefined> {
  return (await locateTraces(connection, [traceId]))[0]
}

async function readTurn(connection: DuckDBConnection, traceId: string): Promise<TurnDetail | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const { turnId, revision } = trace
  const ofTurn = <Row>(columns: string, table: string): Promise<Row[]> =>
    select(
      connection,
      `SELECT ${columns} FROM internal.${table} WHERE revision = $revision AND turn_id = $turnId ORDER BY rowid`,
      { revision, turnId },
    )
  const [turn] = await ofTurn<TurnSummary>(TURN, 'turns')
  if (!turn) return null
  const retold = await ofTurn<SpanOutline>(OWN_COLUMNS, 'outlines')
  return {
    turn,
    messages: await select(
      connection,
      `SELECT ${MESSAGE} FROM ${MESSAGES} WHERE revision = $revision AND turn_id = $turnId ORDER BY position`,
      { revision, turnId },
    ),
    modelCalls: await ofTurn(OWN_COLUMNS, 'model_calls'),
    toolCalls: await ofTurn(TOOL_CALLS, 'tool_calls'),
    findings: await select(
      connection,
      `SELECT f.*, mark, state IS NOT DISTINCT FROM 'muted' AS muted
       FROM internal.findings f LEFT JOIN internal.marks USING (finding_id) LEFT JOIN (SELECT issue_id, state FROM internal.issue_states) USING (issue_id)
       WHERE f.turn_id = $turnId ORDER BY f.rowid`,
      { turnId },
    ),
    labels: await readLabels(connection, [turnId]),
    spans: retold.length > 0 ? retold : await readOutlines(connection, trace),
  }
}

async function readOutlines(connection: DuckDBConnection, { turnId, revision }: Located): Promise<SpanOutline[]> {
  const ofTurn = await selectOne<{ firstSeq: number; lastSeq: number; traceIds: string[] }>(
    connection,
    `SELECT min(first_seq) AS first_seq, max(last_seq) AS last_seq, list(trace_id) AS trace_ids FROM internal.traces
     WHERE revision = $revision AND turn_id = $turnId`,
    { revision, turnId },
  )
  return select(
    connection,
    `SELECT trace_id, span_id, parent_span_id, name, kind, status, start_time, duration_ms FROM internal.spans
     WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id IN (SELECT unnest($traceIds)) AND NOT is_log
     QUALIFY row_number() OVER (PARTITION BY trace_id, span_id ORDER BY seq) = 1 ORDER BY start_ns, end_ns, span_id`,
    ofTurn,
  )
}

async function readToolCall(
  connection: DuckDBConnection,
  traceId: string,
  callId: string,
): Promise<StoredToolCall | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const [call] = await select<StoredToolCall>(
    connection,
    `SELECT ${OWN_COLUMNS} FROM internal.tool_calls WHERE revision = $revision AND turn_id = $turnId AND call_id = $callId`,
    { revision: trace.revision, turnId: trace.turnId, callId },
  )
  return call ?? null
}

async function readSpan(connection: DuckDBConnection, traceId: string, spanId: string): Promise<Span | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const rows = await select<SpanRow>(
    connection,
    `FROM internal.spans WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id = $traceId
       AND (span_id = $spanId OR is_log AND parent_span_id = $spanId) ORDER BY seq`,
    { firstSeq: trace.firstSeq, lastSeq: trace.lastSeq, traceId, spanId },
  )
  return spanAmong(rows.map(fromSpanRow), spanId)
}

async function readRetoldTurn(connection: DuckDBConnection, traceId: string): Promise<string | null> {
  const trace = await locate(connection, traceId)
  if (!trace) return null
  const { revision, turnId } = trace
  const sql = 'SELECT 1 FROM internal.outlines WHERE revision = $revision AND turn_id = $turnId LIMIT 1'
  return (await select(connection, sql, { revision, turnId })).length > 0 ? turnId : null
}
