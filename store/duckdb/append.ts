import { StoreUnavailableError, UnstorableError } from '../failures.ts'
import { toSpanRows } from '../span-rows.ts'
import type { ReceivedSpan, Telemetry } from '../telemetry.ts'
import type { Connect } from './database.ts'
import { insert } from './insert.ts'
import { createRecent, type Recent } from './recent.ts'
import { inTransaction, selectOne } from './rows.ts'

/** Appends run one after another, so `seq` becomes visible in order and the change feed can keep a single mark. */
export async function createAppend(connect: Connect): Promise<{ append: Telemetry['append']; recent: Recent }> {
  // Second copies get deleted, so the highest seq ever used may live on only in a mark.
  let { lastSeq } = await connect((connection) =>
    selectOne<{ lastSeq: number }>(
      connection,
      `SELECT greatest(derived_through, (SELECT max(seq) FROM internal.spans), (SELECT max(last_seq) FROM internal.traces))
       AS last_seq FROM internal.progress`,
    ),
  )
  const recent = createRecent(lastSeq)
  let previous: Promise<unknown> = Promise.resolve()

  async function append(batch: ReceivedSpan[]): Promise<void> {
    const rows = toSpanRows(batch, lastSeq + 1)
    const copies = rows.map(({ span, seq, receivedAt, imported, size }) => ({ span, seq, receivedAt, imported, size }))
    lastSeq += rows.length
    const before = previous
    const appended = connect(async (connection) => {
      await before
      const spans = batch.map(({ span }) => span)
      await inTransaction(connection, () => insert(connection, 'spans', spans, rows))
      recent.add(copies)
    })
    // After a failure only the database knows what it has.
    previous = appended.catch(() => before.then(() => recent.forget(copies.at(-1)?.seq)))
    return appended
  }

  return { append: (batch) => append(batch).catch(blameValues), recent }
}

/** Only what is known to come of a value, since such spans are not sent again. */
function blameValues(error: Error): never {
  const isOfValue =
    error instanceof TypeError ||
    /constraint failed|^(Conversion|Out of Range) Error|invalid unicode/i.test(error.message)
  throw isOfValue && !(error instanceof StoreUnavailableError) ? new UnstorableError(error.message) : error
}
