import type { DuckDBConnection } from '@duckdb/node-api'
import { groupBy } from '../group.ts'
import { type Span, supersedes } from '../span.ts'
import { select } from './rows.ts'
import { fromSpanRow, type SpanRow } from './span-rows.ts'

export interface StoredTrace {
  traceId: string
  /** The winning copy of each span and log record, in the order of arrival. */
  spans: [Span, ...Span[]]
  /** The rows of the copies that lost. */
  supersededSeqs: number[]
  firstSeq: number
  lastSeq: number
  /** Both tell of the span that arrived last. */
  receivedAt: number
  imported: boolean
  /** It has spans that it was not yet derived from. */
  grown: boolean
  /** Where its derived rows are, if it has any yet. */
  revision: number | null
  turnId: string | null
  isTied: boolean
}

type TraceRow = Pick<StoredTrace, 'traceId' | 'firstSeq' | 'lastSeq' | 'revision' | 'turnId' | 'isTied'>

export async function tracesOfTurns(connection: DuckDBConnection, turnIds: string[]): Promise<string[]> {
  const sql = 'SELECT trace_id FROM internal.traces WHERE turn_id IN (SELECT unnest($turnIds))'
  return (await select<{ traceId: string }>(connection, sql, { turnIds })).map(({ traceId }) => traceId)
}

/**
 * Reads whole traces. Those that were never derived have all their spans past `derivedThrough`.
 * With `'derived'` in its place, it reads only the spans that they were last derived from.
 */
export async function loadTraces(
  connection: DuckDBConnection,
  traceIds: string[],
  derivedThrough: number | 'derived',
): Promise<StoredTrace[]> {
  if (traceIds.length === 0) return []
  const known = await select<TraceRow>(
    connection,
    'FROM internal.traces WHERE trace_id IN (SELECT unnest($traceIds))',
    {
      traceIds,
    },
  )
  const derived = new Map(known.map((trace) => [trace.traceId, trace]))
  const isAsDerived = derivedThrough === 'derived'
  const from = known.reduce(
    (least, { firstSeq }) => Math.min(least, firstSeq),
    isAsDerived ? Number.MAX_SAFE_INTEGER : derivedThrough + 1,
  )
  const rows = await select<SpanRow>(
    connection,
    `SELECT * EXCLUDE (size, start_time, duration_ms) FROM internal.spans
     WHERE seq >= $from AND trace_id IN (SELECT unnest($traceIds))`,
    { from, traceIds },
  )
  const wanted = rows.filter(({ traceId, seq }) => !isAsDerived || seq <= (derived.get(traceId)?.lastSeq ?? 0))
  wanted.sort((a, b) => a.seq - b.seq)

  return [...groupBy(wanted, (row) => row.traceId)].map(([traceId, copies]) => {
    const { seq, receivedAt, imported } = copies.at(-1) ?? copies[0]
    const { revision = null, turnId = null, isTied = false, lastSeq: derivedTo = 0 } = derived.get(traceId) ?? {}
    return {
      traceId,
      ...pickWinners(copies),
      firstSeq: copies[0].seq,
      lastSeq: Math.max(seq, derivedTo),
      receivedAt,
      imported,
      revision,
      turnId,
      isTied,
      grown: seq > derivedTo,
    }
  })
}

function pickWinners(copies: SpanRow[]): Pick<StoredTrace, 'spans' | 'supersededSeqs'> {
  const winners = new Map<string, { span: Span; seq: number }>()
  const supersededSeqs: number[] = []
  for (const row of copies) {
    const copy = { span: fromSpanRow(row), seq: row.seq }
    const held = winners.get(row.spanId)
    const wins = !held || supersedes(copy.span, held.span)
    if (held) supersededSeqs.push(wins ? held.seq : copy.seq)
    if (wins) winners.set(row.spanId, copy)
  }
  return { spans: [...winners.values()].map(({ span }) => span) as StoredTrace['spans'], supersededSeqs }
}

export function spansOf(traces: [StoredTrace, ...StoredTrace[]]): [Span, ...Span[]] {
  return traces.flatMap(({ spans }) => spans) as [Span, ...Span[]]
}
