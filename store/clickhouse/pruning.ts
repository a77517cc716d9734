import type { Database } from './database.ts'
import { ofTurns } from './fragments.ts'
import { tablesWith } from './tables.ts'

/** Deletes every edition. What tells where the rest is goes last, so that a deletion that broke off can be repeated. */
export async function removeTurns(database: Database, turnIds: string[]): Promise<void> {
  if (turnIds.length === 0) return
  const turns = await database.select<{ traceIds: string[] }>(
    `SELECT trace_ids FROM internal.turns WHERE ${ofTurns()}`,
    { turnIds },
  )
  // Each of a turn's traces may once have named a turn of its own, whose old editions are still there.
  const traceIds = [...new Set([...turnIds, ...turns.flatMap((turn) => turn.traceIds)])]
  const remove = (table: string, column: string): Promise<void> =>
    database.execute(`DELETE FROM local.${table} WHERE ${column} IN $traceIds`, { traceIds })
  await remove('inbox', 'trace_id')
  const others = tablesWith('turn_id').filter((table) => table !== 'turns' && table !== 'traces')
  await Promise.all([remove('spans', 'trace_id'), ...others.map((table) => remove(table, 'turn_id'))])
  await remove('turns', 'turn_id')
  await remove('traces', 'trace_id')
  // An entry that came meanwhile would wait for spans that are gone.
  await remove('inbox', 'trace_id')
}
