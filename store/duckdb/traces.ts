import type { DuckDBConnection } from '@duckdb/node-api'
import { groupBy } from '../group.ts'
import { type Span, supersedes } from '../span.ts'
import type { Copy, Recent } from './recent.ts'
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

type Arrived = Omit<Copy, 'size'>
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
  recent?: Recent,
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
  const startOf = (traceId: string): number =>
    derived.get(traceId)?.firstSeq ?? (isAsDerived ? Number.MAX_SAFE_INTEGER : derivedThrough + 1)
  const copiesOf = new Map<string, Arrived[] | undefined>(
    traceIds.map((traceId) => [traceId, recent?.ofTrace(traceId, startOf(traceId) - 1)]),
  )
  const unheld = traceIds.filter((traceId) => !copiesOf.get(traceId))
  const from = unheld.reduce((least, traceId) => Math.min(least, startOf(traceId)), Number.MAX_SAFE_INTEGER)
  for (const [traceId, copies] of await readCopies(connection, unheld, from)) copiesOf.set(traceId, copies)

  return [...copiesOf].flatMap(([traceId, all = []]) => {
    const copies = isAsDerived ? all.filter(({ seq }) => seq <= (derived.get(traceId)?.lastSeq ?? 0)) : all
    if (!copies[0]) return []
    const { seq, receivedAt, imported } = copies.at(-1) ?? copies[0]
    const { revision = null, turnId = null, isTied = false, lastSeq: derivedTo = 0 } = derived.get(traceId) ?? {}
    const { spans, supersededSeqs } = pickWinners(copies)
    return {
      traceId,
      spans,
      supersededSeqs,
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

async function readCopies(
  connection: DuckDBConnection,
  traceIds: string[],
  from: number,
): Promise<Map<string, Arrived[]>> {
  if (traceIds.length === 0) return new Map()
  const rows = await select<SpanRow>(
    connection,
    `SELECT * EXCLUDE (size, start_time, duration_ms) FROM internal.spans
     WHERE seq >= $from AND trace_id IN (SELECT unnest($traceIds))`,
    { from, traceIds },
  )
  const copies = rows.map((row) => ({
    span: fromSpanRow(row),
    seq: row.seq,
    receivedAt: row.receivedAt,
    imported: row.imported,
  }))
  return groupBy(
    copies.sort((a, b) => a.seq - b.seq),
    ({ span }) => span.traceId,
  )
}

function pickWinners(copies: Arrived[]): Pick<StoredTrace, 'spans' | 'supersededSeqs'> {
  const winners = new Map<string, Arrived>()
  const supersededSeqs: number[] = []
  for (const copy of copies) {
    const held = winners.get(copy.span.spanId)
    const wins = !held || supersedes(copy.span, held.span)
    if (held) supersededSeqs.push(wins ? held.seq : copy.seq)
    if (wins) winners.set(copy.span.spanId, copy)
  }
  return { spans: [...winners.values()].map(({ span }) => span) as StoredTrace['spans'], supersededSeqs }
}

export function spansOf(traces: [StoredTrace, ...StoredTrace[]]): [Span, ...Span[]] {
  return traces.length === 1 ? traces[0].spans : (traces.flatMap(({ spans }) => spans) as [Span, ...Span[]])
}
