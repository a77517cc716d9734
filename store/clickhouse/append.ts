import { randomUUID } from 'node:crypto'
import { groupBy } from '../group.ts'
import { toSpanRows } from '../span-rows.ts'
import type { ReceivedSpan } from '../telemetry.ts'
import type { CopiedSpan } from '../transfer.ts'
import type { Database } from './database.ts'
import { enqueue } from './feed/inbox.ts'

/**
 * Any number of processes may do this at once. The spans go first, so the inbox never tells of any that were not
 * stored. If it ends between the two, nothing was acknowledged, and the sender tries again.
 */
export async function append(database: Database, batch: (ReceivedSpan & Partial<CopiedSpan>)[]): Promise<void> {
  const rows = toSpanRows(batch, database.tick(batch.length)).map((row, index) => {
    const copiedFrom = batch[index]?.receivedAt
    const receivedAt = copiedFrom ?? row.receivedAt
    const live = !row.imported && copiedFrom === undefined
    return { ...row.span, ...row, receivedAt, live, edition: row.seq, keptFrom: Math.floor(receivedAt / 1000) }
  })
  await database.put('spans', rows)
  const delivery = randomUUID()
  const entries = [...groupBy(rows, ({ traceId, receivedAt }) => `${traceId} ${receivedAt}`).values()].map((own) => {
    const { traceId, receivedAt, imported, live } = own.at(-1) ?? own[0]
    const size = own.reduce((sum, row) => sum + row.size, 0)
    return { delivery, traceId, receivedAt, imported, live, size, spanIds: own.map(({ spanId }) => spanId) }
  })
  await enqueue(database, entries)
}
