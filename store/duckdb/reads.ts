import type { DuckDBConnection } from '@duckdb/node-api'
import { PREVIEW_LENGTH, type Reads, type TurnDetail } from '../reads.ts'
import type { Span } from '../span.ts'
import type { TurnSummary } from '../turn.ts'
import type { Connect } from './database.ts'
import { TURN_SUMMARY } from './fragments.ts'
import { select, selectOne } from './rows.ts'
import { fromSpanRow, type SpanRow } from './span-rows.ts'
import { loadTraces } from './traces.ts'

export function createReads(read: Connect): Reads {
  return {
    projects: () =>
      read((connection) =>
        select(
          connection,
          `SELECT project, count_if(is_agent) AS turns, count_if(NOT is_agent) AS other_traces, sum(span_count) AS spans
           FROM internal.turns GROUP BY project ORDER BY project`,
        ),
      ),
    turn: (traceId) => read((connection) => readTurn(connection, traceId)),
    span: (traceId, spanId) => read((connection) => readSpan(connection, traceId, spanId)),
    spansOfTurns: (turnIds) => read((connection) => readSpansOfTurns(connection, turnIds)),
    findings: () =>
      read((connection) =>
        select(
          connection,
          `SELECT f.* FROM internal.findings f JOIN internal.turns t USING (turn_id) ORDER BY t.start_time, t.turn_id, f.rowid`,
        ),
      ),
  }
}

function preview(column: string): string {
  return `if(length(${column}) > ${PREVIEW_LENGTH}, left(${column}, ${PREVIEW_LENGTH}) || '…', ${column}) AS ${column}`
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

async function readSpansOfTurns(connection: DuckDBConnection, turnIds: string[]): Promise<[Span, ...Span[]][]> {
  const { derivedThrough } = await selectOne<{ derivedThrough: number }>(connection, 'FROM internal.progress')
  return (await loadTraces(connection, turnIds, derivedThrough)).map((trace) => trace.spans)
}
