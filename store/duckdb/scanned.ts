import { setTimeout as sleep } from 'node:timers/promises'
import type { Connect } from './database.ts'
import { selectOne } from './rows.ts'

const POLL_MS = 25

const IS_PENDING = `
  WITH wanted AS (SELECT unnest($traceIds) AS trace_id)
  SELECT EXISTS (FROM internal.spans SEMI JOIN wanted USING (trace_id) WHERE seq > $derivedThrough)
    OR EXISTS (FROM internal.traces SEMI JOIN wanted USING (trace_id) WHERE revision > $scannedRevision) AS is_pending`

export async function untilScanned(read: Connect, traceIds: string[], signal: AbortSignal): Promise<void> {
  const isPending = (): Promise<boolean> =>
    read(async (connection) => {
      const marks = await selectOne<Record<string, number>>(
        connection,
        'SELECT derived_through, scanned_revision FROM internal.progress',
      )
      return (await selectOne<{ isPending: boolean }>(connection, IS_PENDING, { ...marks, traceIds })).isPending
    })
  while (!signal.aborted && (await isPending())) await sleep(POLL_MS)
}
