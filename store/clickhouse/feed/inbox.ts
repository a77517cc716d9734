import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from '../database.ts'

// No time or number can mark how far scanning has come, since inserts become visible in any order. So the mark is on
// each entry: it stays in the inbox until its trace has been derived and scanned.

/** Says that a trace is to be derived. */
export interface Entry {
  delivery: string
  traceId: string
  /** 0 for one that the main node wrote for itself, which brings no spans and comes first. */
  receivedAt: number
  spanIds: string[]
  size: number
  imported: boolean
  live: boolean
}

/** A batch ends at whichever of these it reaches first. Its turns are then loaded whole. */
const BATCH = { entries: 8192, spans: 8192, characters: 24_000_000 }
const POLL_MS = 100

export function enqueue(database: Database, entries: Entry[]): Promise<void> {
  return database.put(
    'inbox',
    entries.map((entry) => ({ ...entry, sign: 1 })),
  )
}

export function settle(database: Database, entries: Entry[]): Promise<void> {
  return database.put(
    'inbox',
    entries.map(({ delivery, traceId, receivedAt }) => ({ delivery, traceId, receivedAt, sign: -1 })),
  )
}

/** For traces that are derived although no span of theirs has come, so that a crash does not leave them half saved. */
export function reminders(traces: Pick<Entry, 'traceId' | 'live'>[]): Entry[] {
  const delivery = randomUUID()
  return traces.map(({ traceId, live }) => ({
    delivery,
    traceId,
    live,
    receivedAt: 0,
    spanIds: [],
    size: 0,
    imported: false,
  }))
}

export function readOldest(database: Database, exceptDeliveries: string[]): Promise<Entry[]> {
  return database.select(
    `SELECT * EXCEPT (sign) FROM (
       SELECT * FROM stored.inbox FINAL WHERE delivery NOT IN $exceptDeliveries
       ORDER BY received_at, delivery, trace_id LIMIT ${BATCH.entries})
     WINDOW earlier AS (ORDER BY received_at, delivery, trace_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
     QUALIFY sum(length(span_ids)) OVER earlier < ${BATCH.spans} AND sum(size) OVER earlier < ${BATCH.characters}
     ORDER BY received_at, delivery, trace_id`,
    { exceptDeliveries },
  )
}

export async function countWaiting(database: Database, most = Number.MAX_SAFE_INTEGER): Promise<number> {
  return (
    await database.selectOne<{ traces: number }>(
      'SELECT uniqExact(trace_id) AS traces FROM (SELECT trace_id FROM internal.inbox LIMIT $most)',
      { most },
    )
  ).traces
}

export async function untilScanned(database: Database, traceIds: string[], signal: AbortSignal): Promise<void> {
  const sql = 'SELECT 1 FROM internal.inbox WHERE trace_id IN $traceIds LIMIT 1'
  while (!signal.aborted && (await database.select(sql, { traceIds })).length > 0) await sleep(POLL_MS)
}
