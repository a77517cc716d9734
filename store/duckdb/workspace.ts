import pLimit from 'p-limit'
import type { Collection, Workspace } from '../workspace.ts'
import { openDatabase } from './database.ts'
import { WORKSPACE_MIGRATIONS } from './migrations.ts'
import { execute, select } from './rows.ts'

export async function openWorkspace(path: string): Promise<Workspace> {
  const { connect, close } = await openDatabase(path, WORKSPACE_MIGRATIONS)
  // Two writes to one key at the same time would conflict.
  const oneAtATime = pLimit(1)
  const write = (sql: string, parameters: Record<string, string>): Promise<void> =>
    oneAtATime(() => connect((connection) => execute(connection, sql, parameters)))

  return {
    close: () => oneAtATime(close),
    async collection<Value>(collection: string): Promise<Collection<Value>> {
      const rows = await connect((connection) =>
        select<{ key: string; value: string }>(
          connection,
          'FROM internal.documents WHERE collection = $collection ORDER BY key',
          { collection },
        ),
      )
      const items = new Map<string, Value>(rows.map(({ key, value }) => [key, JSON.parse(value)]))
      return {
        items,
        async put(key: string, value: Value): Promise<void> {
          await write('INSERT OR REPLACE INTO internal.documents VALUES ($collection, $key, $value)', {
            collection,
            key,
            value: JSON.stringify(value),
          })
          items.set(key, value)
        },
        async remove(key: string): Promise<void> {
          await write('DELETE FROM internal.documents WHERE collection = $collection AND key = $key', {
            collection,
            key,
          })
          items.delete(key)
        },
      }
    },
  }
}
