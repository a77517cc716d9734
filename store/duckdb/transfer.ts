import { fromSpanRow } from '../span-rows.ts'
import { countsOf, countsQuery, type TransferSource } from '../transfer.ts'
import { openDatabase } from './database.ts'
import { exportRows } from './export.ts'
import { TELEMETRY_MIGRATIONS } from './migrations.ts'
import { select, selectOne } from './rows.ts'
import { CREATE_VIEWS } from './views.ts'

export async function openTransferSource(path: string): Promise<TransferSource> {
  const { connect, close } = await openDatabase(path, TELEMETRY_MIGRATIONS, CREATE_VIEWS)
  return {
    async *spans(after) {
      for await (const rows of exportRows(connect, {}, after)) {
        const spans = rows.map((row) => ({
          span: fromSpanRow(row),
          imported: row.imported,
          receivedAt: row.receivedAt,
        }))
        yield { spans, mark: rows.at(-1)?.seq ?? after }
      }
    },
    records: (kind) =>
      connect((connection) =>
        select(connection, `FROM internal.${kind} ${kind === 'findings' ? 'WHERE model IS NOT NULL' : ''}`),
      ),
    counts: () => connect((connection) => selectOne<object>(connection, countsQuery(String))).then(countsOf),
    close,
  }
}
