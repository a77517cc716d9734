import type { JsonObject } from '../../store/json.ts'
import { type SqlDoor, SqlError, type SqlResult } from '../../store/sql.ts'
import { ToolError } from '../harness/tool.ts'

export function asToolError(error: unknown): never {
  throw error instanceof SqlError ? new ToolError(error.message, error.hint) : error
}

export function query(door: SqlDoor, sql: string, signal: AbortSignal): Promise<SqlResult> {
  return door.run(sql, signal).catch(asToolError)
}

/** The rows of a query of our own, whose columns we know. */
export async function records<Row = JsonObject>(door: SqlDoor, sql: string, signal: AbortSignal): Promise<Row[]> {
  const { columns, rows } = await query(door, sql, signal)
  return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])) as Row)
}
