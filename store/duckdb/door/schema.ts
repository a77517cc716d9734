import type { DuckDBConnection } from '@duckdb/node-api'
import type { ViewSchema } from '../../sql.ts'
import { describeColumns } from '../../view-notes.ts'
import { select } from '../rows.ts'

export async function readSchema(connection: DuckDBConnection): Promise<ViewSchema[]> {
  const columns = await select<{ view: string; name: string; type: string }>(
    connection,
    `SELECT table_name AS view, column_name AS name, data_type AS type FROM duckdb_columns()
     WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal ORDER BY column_index`,
  )
  return describeColumns(columns)
}
