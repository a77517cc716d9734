import type { DuckDBConnection } from '@duckdb/node-api'
import { groupBy } from '../group.ts'
import { type Span, supersedes } from '../span.ts'
import { select } from './rows.ts'
import { fromSpanRow, type SpanRow } from './span-rows.ts'

export interface StoredTrace {
  traceId: string
  /** The winning copy of each span. */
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
}

/** Reads whole traces. Those that were never derived have all their spans past `derivedThrough`. */
export async function loadTraces(
  connection: DuckDBConnection,
  traceIds: string[],
  derivedThrough: number,
): Promise<StoredTrace[]> {
  const known = await select<{ traceId: string; firstSeq: number; lastSeq: number; revision: number }>(
    connection,
    'SELECT trace_id, first_seq, last_seq, revision FROM internal.traces WHERE trace_id IN (SELECT unnest($traceIds))',
    { traceIds },
  )
  const derived = new Map(known.map((trace) => [trace.traceId, trace]))
  const from = Math.min(derivedThrough + 1, ...known.map((trace) => trace.firstSeq))
  const rows = await select<SpanRow>(
    connection,
    `SELECT * EXCLUDE (size, start_time, duration_ms) FROM internal.spans
     WHERE seq >= $from AND trace_id IN (SELECT unnest($traceIds))`,
    { from, traceIds },
  )
  rows.sort((a, b) => a.seq - b.seq)

  return [...groupBy(rows, (row) => row.traceId)].map(([traceId, copies]) => {
    const { seq: lastSeq, receivedAt, imported } = copies.at(-1) ?? copies[0]
    const { revision = null, lastSeq: derivedTo = 0 } = derived.get(traceId) ?? {}
    return {
      traceId,
      ...pickWinners(copies),
      firstSeq: copies[0].seq,
      lastSeq,
      receivedAt,
      imported,
      revision,
      grown: lastSeq > derivedTo,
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
