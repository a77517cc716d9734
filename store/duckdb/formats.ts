import { DuckDBInstance } from '@duckdb/node-api'
import { StoreLockedError } from './database.ts'
import { TELEMETRY_MIGRATIONS, WORKSPACE_MIGRATIONS } from './migrations.ts'
import { select } from './rows.ts'

/** The latest that this version reads. */
export const FORMATS = { telemetry: TELEMETRY_MIGRATIONS.length, workspace: WORKSPACE_MIGRATIONS.length }

/** Changes no byte of the file or its log. It is infinite for a file that only a later DuckDB can read. */
export async function formatOf(path: string): Promise<number> {
  let instance: DuckDBInstance
  try {
    instance = await DuckDBInstance.create(path, {
      access_mode: 'READ_ONLY',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
    })
  } catch (error) {
    const { message } = error as Error
    if (/Could not set lock|used by another process/.test(message)) throw new StoreLockedError(message)
    if (/newer version of DuckDB/i.test(message)) return Number.POSITIVE_INFINITY
    throw error
  }
  const connection = await instance.connect()
  try {
    const known = await select(
      connection,
      "FROM duckdb_tables() WHERE schema_name = 'internal' AND table_name = 'migrations'",
    )
    if (known.length === 0) return 0
    const [latest] = await select<{ version: number | null }>(
      connection,
      'SELECT max(version) AS version FROM internal.migrations',
    )
    return latest?.version ?? 0
  } finally {
    connection.closeSync()
    instance.closeSync()
  }
}
