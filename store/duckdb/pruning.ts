import type { DuckDBConnection } from '@duckdb/node-api'
import { execute, inTransaction, select } from './rows.ts'

const BY_TURN = ['traces', 'turns', 'model_calls', 'tool_calls', 'messages', 'findings', 'late_findings']

export async function keepLatest(connection: DuckDBConnection, count: number): Promise<void> {
  const old = await select<{ turnId: string }>(
    connection,
    'SELECT turn_id FROM internal.traces ORDER BY last_seq DESC OFFSET $count',
    { count },
  )
  if (old.length === 0) return
  const turnIds = old.map(({ turnId }) => turnId)
  const remove = (table: string, column: string): Promise<void> =>
    execute(connection, `DELETE FROM internal.${table} WHERE ${column} IN (SELECT unnest($turnIds))`, { turnIds })
  await inTransaction(connection, async () => {
    await remove('spans', 'trace_id')
    for (const table of BY_TURN) await remove(table, 'turn_id')
  })
}
