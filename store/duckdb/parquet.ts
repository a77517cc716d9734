import type { ParquetJob } from '../telemetry.ts'
import type { Connect } from './database.ts'
import { selecting } from './export.ts'
import { execute, select } from './rows.ts'
import { quoted, writeOut } from './upkeep.ts'
import { VIEWS } from './views.ts'

/** A view with no row for each turn gives those rows, whole, that the turns count in. */
function conditionOf(columns: string[], turns: string): string {
  if (columns.includes('turn_id')) return `turn_id IN (SELECT turn_id ${turns})`
  if (columns.includes('session_id')) return `(project, session_id) IN (SELECT (project, session_id) ${turns})`
  return `issue_id IN (SELECT issue_id FROM internal.findings WHERE turn_id IN (SELECT turn_id ${turns}))`
}

export async function writeParquet(
  connect: Connect,
  path: string,
  { view, selection, file }: ParquetJob,
): Promise<void> {
  if (!Object.hasOwn(VIEWS, view)) throw new Error(`No view ${view}`)
  const [condition, parameters] = selecting(selection)
  const turns = `FROM internal.turns WHERE ${condition}`
  await connect(async (connection) => {
    const columns = await select<{ columnName: string; columnType: string }>(connection, `DESCRIBE main.${view}`)
    // Parquet has no integer as wide as a sum's, which would become a double.
    const list = columns.map(({ columnName: name, columnType }) =>
      columnType === 'HUGEINT' ? `"${name}"::BIGINT AS "${name}"` : `"${name}"`,
    )
    const names = columns.map(({ columnName }) => columnName)
    const query = `SELECT ${list.join()} FROM main.${view} WHERE ${Object.keys(parameters).length > 0 ? conditionOf(names, turns) : 'true'}`
    // Row groups are held in memory until they are full, and a row can be a whole conversation.
    const format = 'FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192'
    await writeOut(path, file, (made) =>
      execute(connection, `COPY (${query}) TO ${quoted(made)} (${format})`, parameters),
    )
  })
}
