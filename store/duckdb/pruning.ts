import type { DuckDBConnection } from '@duckdb/node-api'
import { execute, inTransaction, select } from './rows.ts'

const BY_TURN = [
  'traces',
  'ties',
  'outlines',
  'turns',
  'model_calls',
  'tool_calls',
  'messages',
  'findings',
  'late_findings',
]

export async function keepLatest(connection: DuckDBConnection, count: number): Promise<void> {
  const old = await select<{ turnId: string }>(
    connection,
    'SELECT turn_id FROM internal.traces GROUP BY turn_id ORDER BY max(last_seq) DESC OFFSET $count',
    { count },
  )
  if (old.length === 0) return
  const turnIds = old.map(({ turnId }) => turnId)
  const ofTurns = 'turn_id IN (SELECT unnest($turnIds))'
  const remove = (table: string, condition: string): Promise<void> =>
    execute(connection, `DELETE FROM internal.${table} WHERE ${condition}`, { turnIds })
  await inTransaction(connection, async () => {
    await remove('spans', `trace_id IN (SELECT trace_id FROM internal.traces WHERE ${ofTurns})`)
    for (const table of BY_TURN) await remove(table, ofTurns)
  })
}
