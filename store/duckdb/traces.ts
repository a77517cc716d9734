import type { DuckDBConnection } from '@duckdb/node-api'
import type { HeldTrace } from '../gathering.ts'
import { groupBy } from '../group.ts'
import { supersedes } from '../span.ts'
import { type Copy, fromSpanRow, type SpanRow } from '../span-rows.ts'
import { atRevisionsOf, type Located, locateTraces } from './locate.ts'
import type { Recent } from './recent.ts'
import { select } from './rows.ts'

export interface StoredTrace extends HeldTrace {
  /** The rows of the copies that lost. */
  supersededSeqs: number[]
  lastSeq: number
  /** It has spans that it was not yet derived from. */
  grown: boolean
  /** Where its derived rows are, if it has any yet. */
  revision: number | null
}

type Arrived = Omit<Copy, 'size'>

/** A turn has the id of one of its traces, and they all share a revision. */
export async function tracesOfTurns(connection: DuckDBConnection, turnIds: string[]): Promise<string[]> {
  const named = await locateTraces(connection, turnIds)
  if (named.length === 0) return []
  const sql = `SELECT trace_id FROM internal.traces WHERE ${atRevisionsOf(named)} AND turn_id IN (SELECT unnest($turnIds))`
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
  const known = await locateTraces(connection, traceIds)
  const derived = new Map(known.map((trace) => [trace.traceId, trace]))
  const isAsDerived = derivedThrough === 'derived'
  const startOf = (traceId: string): number =>
    derived.get(traceId)?.firstSeq ?? (isAsDerived ? Number.MAX_SAFE_INTEGER : derivedThrough + 1)
  const copiesOf = new Map<string, Arrived[] | undefined>(
    traceIds.map((traceId) => [traceId, recent?.ofTrace(traceId, startOf(traceId) - 1)]),
  )
  const unheld = traceIds.filter((traceId) => !copiesOf.get(traceId))
  const ranges = unheld.flatMap((traceId) => derived.get(traceId) ?? [])
  const read = await readCopies(connection, unheld, ranges, isAsDerived ? undefined : derivedThrough)
  for (const [traceId, copies] of read) copiesOf.set(traceId, copies)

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

/** Reading this many rows for nothing costs about as much as another statement. */
const WIDEST_GAP = 4096

/** Reads around where the traces were, and past `after`, so that a late span does not cost all that came between. */
async function readCopies(
  connection: DuckDBConnection,
  traceIds: string[],
  known: Pick<Located, 'firstSeq' | 'lastSeq'>[],
  after: number | undefined,
): Promise<Map<string, Arrived[]>> {
  if (traceIds.length === 0) return new Map()
  const arrivals = after === undefined ? [] : [{ firstSeq: after + 1, lastSeq: Number.MAX_SAFE_INTEGER }]
  const ranges: typeof known = []
  for (const { firstSeq, lastSeq } of [...known, ...arrivals].sort((a, b) => a.firstSeq - b.firstSeq)) {
    const open = ranges.at(-1)
    if (open && firstSeq <= open.lastSeq + WIDEST_GAP) open.lastSeq = Math.max(open.lastSeq, lastSeq)
    else ranges.push({ firstSeq, lastSeq })
  }
  let rows: SpanRow[] = []
  for (const range of ranges) {
    const sql = `SELECT * EXCLUDE (size, start_time, duration_ms) FROM internal.spans
      WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id IN (SELECT unnest($traceIds))`
    rows = rows.concat(await select<SpanRow>(connection, sql, { ...range, traceIds }))
  }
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
