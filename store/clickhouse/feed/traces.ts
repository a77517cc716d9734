import { type HeldTrace, namerFirst } from '../../gathering.ts'
import { groupBy } from '../../group.ts'
import type { Span } from '../../span.ts'
import { fromSpanRow, type SpanRow } from '../../span-rows.ts'
import type { Database } from '../database.ts'
import { ofTurns } from '../fragments.ts'
import type { Entry } from './inbox.ts'

/** A trace as it was last derived. */
export interface Located {
  traceId: string
  project: string
  turnId: string
  anchor: number
  extents: number[]
  circle: string | null
  firstReceivedAt: number
  receivedAt: number
  imported: boolean
  /** In seconds. It lies far ahead for one that retention spares. */
  keptFrom: number
}

type StoredRow = Omit<SpanRow, 'startNs' | 'endNs'> &
  Record<'startNs' | 'endNs' | 'rank', string> & { edition: number; size: number }

export interface StoredTrace extends HeldTrace {
  /** The rows that `spans` were read from. */
  rows: StoredRow[]
  known: Located | undefined
  firstReceivedAt: number
}

export async function locateTraces(database: Database, traceIds: string[]): Promise<Located[]> {
  if (traceIds.length === 0) return []
  return database.select(
    'SELECT * EXCEPT (edition, gone, kept_from), toUnixTimestamp(kept_from) AS kept_from_ FROM internal.traces WHERE trace_id IN $traceIds',
    { traceIds },
  )
}

/** Traces whose first spans came this far apart are read separately. */
const WIDEST_GAP_MS = 600_000
const MOST_READS = 8

const COPIES = `
  SELECT * EXCEPT (start_ns, end_ns, kept_from, start_time, duration_ms),
    toString(start_ns) AS start_ns_, toString(end_ns) AS end_ns_, toString(rank) AS rank_
  FROM stored.spans`

/** Reads whole traces: those that have been derived, and those that the entries tell of. */
export async function loadTraces(
  database: Database,
  traceIds: string[],
  entries: Entry[] = [],
  isElusive: (entry: Entry) => boolean = () => false,
): Promise<StoredTrace[]> {
  const known = new Map((await locateTraces(database, traceIds)).map((trace) => [trace.traceId, trace]))
  const arrivals = groupBy(
    entries.filter(({ spanIds }) => spanIds.length > 0),
    ({ traceId }) => traceId,
  )
  const wanted = traceIds.flatMap((traceId) => {
    const [located, arrived = []] = [known.get(traceId), arrivals.get(traceId)]
    const times = [...(located ? [located] : []), ...arrived].sort((a, b) => a.receivedAt - b.receivedAt)
    const last = times.at(-1)
    if (!last) return []
    const first = Math.min(located?.firstReceivedAt ?? last.receivedAt, times[0]?.receivedAt ?? 0)
    return { traceId, located, last, firstReceivedAt: arrived.some(isElusive) ? 0 : first }
  })
  const rows = groupBy(await readRows(database, wanted), ({ traceId }) => traceId)
  return wanted.flatMap(({ traceId, located, last, firstReceivedAt }) => {
    const own = winners(rows.get(traceId) ?? [])
    if (!own[0]) return []
    return {
      traceId,
      spans: own.map(toSpan) as HeldTrace['spans'],
      rows: own,
      known: located,
      firstSeq: own[0].seq,
      firstReceivedAt,
      receivedAt: last.receivedAt,
      imported: last.imported,
      turnId: located?.turnId ?? null,
      isTied: Boolean(located?.circle),
    }
  })
}

/** Ids are random, so each one would cost a granule of every part. The time keeps it to the parts written since. */
async function readRows(
  database: Database,
  traces: { traceId: string; firstReceivedAt: number }[],
): Promise<StoredRow[]> {
  const groups: { since: number; last: number; traceIds: string[] }[] = []
  for (const { traceId, firstReceivedAt: time } of traces.toSorted((a, b) => a.firstReceivedAt - b.firstReceivedAt)) {
    const open = groups.at(-1)
    if (open && (time - open.last <= WIDEST_GAP_MS || groups.length === MOST_READS)) {
      open.traceIds.push(traceId)
      open.last = time
    } else groups.push({ since: Math.floor(time / 1000), last: time, traceIds: [traceId] })
  }
  const read = groups.map(({ since, traceIds }) =>
    database.select<StoredRow>(`${COPIES} WHERE kept_from >= $since AND trace_id IN $traceIds`, { since, traceIds }),
  )
  return (await Promise.all(read)).flat()
}

/** As FINAL would choose them, in the order of arrival. */
function winners(rows: StoredRow[]): StoredRow[] {
  const best = new Map<string, StoredRow>()
  for (const row of rows) {
    const held = best.get(row.spanId)
    if (!held || BigInt(row.rank) > BigInt(held.rank)) best.set(row.spanId, row)
  }
  return [...best.values()].sort((a, b) => a.seq - b.seq)
}

function toSpan(row: StoredRow): Span {
  const span = fromSpanRow(row as unknown as SpanRow)
  span.startNs = BigInt(row.startNs)
  span.endNs = BigInt(row.endNs)
  return span
}

/** With the log records that tell of it. */
export async function loadSpan(database: Database, traceId: string, spanId: string): Promise<Span[]> {
  if ((await locateTraces(database, [traceId])).length === 0) return []
  const sql = `${COPIES} WHERE trace_id = $traceId AND (span_id = $spanId OR is_log AND parent_span_id = $spanId)`
  return winners(await database.select<StoredRow>(sql, { traceId, spanId })).map(toSpan)
}

export async function loadTurns(database: Database, turnIds: string[]): Promise<[StoredTrace, ...StoredTrace[]][]> {
  const turns = await database.select<{ traceIds: string[] }>(
    `SELECT trace_ids FROM internal.turns WHERE ${ofTurns()}`,
    { turnIds },
  )
  const traces = await loadTraces(
    database,
    turns.flatMap(({ traceIds }) => traceIds),
  )
  return [...groupBy(traces, ({ turnId }) => turnId)].map(([turnId, own]) => namerFirst(own, turnId))
}
