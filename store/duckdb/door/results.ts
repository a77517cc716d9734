import {
  type DuckDBConnection,
  DuckDBDecimalValue,
  DuckDBIntervalValue,
  type Json as DuckDBJson,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  type DuckDBValueConverter,
  JsonDuckDBValueConverter,
} from '@duckdb/node-api'
import { rowTooLarge } from '../../door/hints.ts'
import type { Json } from '../../json.ts'
import type { SqlLimits, SqlResult } from '../../sql.ts'

/** Runs a statement that has been checked, and reads as much of its result as the caps allow. */
export async function readCapped(connection: DuckDBConnection, sql: string, limits: SqlLimits): Promise<SqlResult> {
  const columns = await columnNames(connection, sql)
  const aliases = columns.map((_, index) => `c${index}`)
  // DuckDB measures each row, so that an oversized one is never converted on the thread that also ingests.
  const size = aliases.map((alias) => `coalesce(strlen(${alias}::VARCHAR), 4) + 3`).join(', ')
  const result = await connection.stream(
    `SELECT list_sum([${size}])::DOUBLE, * FROM query($sql) AS result(${aliases.join(', ')}) LIMIT ${limits.rows + 1}`,
    { sql },
  )
  try {
    const rows: Json[][] = []
    let bytes = 0
    for await (const chunk of result) {
      for (const [index, rowBytes] of chunk.getColumnValues(0).entries()) {
        bytes += Number(rowBytes)
        if (bytes > limits.bytes && rows.length === 0) throw rowTooLarge(limits)
        if (bytes > limits.bytes || rows.length === limits.rows) return { columns, rows, truncated: true }
        rows.push(chunk.convertRowValues(index, toJson).slice(1) as Json[])
      }
    }
    return { columns, rows, truncated: false }
  } finally {
    result.closeSync()
  }
}

export async function columnNames(connection: DuckDBConnection, sql: string): Promise<string[]> {
  const statement = await connection.prepare(sql)
  try {
    return Array.from({ length: statement.columnCount }, (_, index) => statement.columnName(index))
  } finally {
    statement.destroySync()
  }
}

const toJson: DuckDBValueConverter<DuckDBJson> = (value, type, converter) => {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
  if (value instanceof DuckDBDecimalValue) {
    return Math.abs(value.toDouble()) <= Number.MAX_SAFE_INTEGER ? value.toDouble() : String(value)
  }
  if (value instanceof DuckDBIntervalValue) return String(value)
  if (value instanceof DuckDBTimestampValue || value instanceof DuckDBTimestampTZValue) {
    const date = new Date(Number(value.micros / 1000n))
    return Number.isNaN(date.getTime()) ? String(value) : date.toISOString()
  }
  return JsonDuckDBValueConverter(value, type, converter)
}
