import {
  BIGINT,
  type DuckDBConnection,
  DuckDBTimestampValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
  type DuckDBValueConverter,
  type JS,
  JSDuckDBValueConverter,
  LIST,
  listValue,
  VARCHAR,
} from '@duckdb/node-api'
import { camelCase, type Parameters } from '../statement.ts'
import type { Connect } from './database.ts'

// Between objects and rows: `turnId` is the column `turn_id`, and a TIMESTAMP is milliseconds since 1970.

export async function select<Row>(
  connection: DuckDBConnection,
  sql: string,
  parameters: Parameters = {},
): Promise<Row[]> {
  const reader = await connection.runAndReadAll(sql, ...bindable(parameters))
  const keys = reader.columnNames().map(camelCase)
  return reader.convertRows(fromDuckDB).map((values) => {
    // A turn can have tens of thousands of rows, so this makes no pair for each value.
    const row: Record<string, unknown> = {}
    for (let index = 0; index < keys.length; index++) row[keys[index] as string] = values[index]
    return row as Row
  })
}

/** For statements that always give a row, such as aggregates. */
export async function selectOne<Row>(connection: DuckDBConnection, sql: string, parameters?: Parameters): Promise<Row> {
  const [row] = await select<Row>(connection, sql, parameters)
  if (!row) throw new Error(`No row from: ${sql}`)
  return row
}

export async function execute(connection: DuckDBConnection, sql: string, parameters: Parameters): Promise<void> {
  await connection.run(sql, ...bindable(parameters))
}

export async function inTransaction<Result>(
  connection: DuckDBConnection,
  work: () => Promise<Result>,
): Promise<Result> {
  await connection.run('BEGIN')
  try {
    const result = await work()
    await connection.run('COMMIT')
    return result
  } catch (error) {
    // A failed commit has rolled back already.
    await connection.run('ROLLBACK').catch(() => undefined)
    throw error
  }
}

/** Each piece of work is a transaction, so all the statements of a read look at the same moment. */
export function transactional(connect: Connect): Connect {
  return (work) => connect((connection) => inTransaction(connection, () => work(connection)))
}

function bindable(parameters: Parameters): [Record<string, DuckDBValue>, Record<string, DuckDBType>] {
  const values: Record<string, DuckDBValue> = {}
  const types: Record<string, DuckDBType> = {}
  for (const [name, value] of Object.entries(parameters)) {
    if (Array.isArray(value)) types[name] = LIST(VARCHAR)
    if (Number.isInteger(value)) types[name] = BIGINT
    values[name] = Array.isArray(value) ? listValue(value) : Number.isInteger(value) ? BigInt(value as number) : value
  }
  return [values, types]
}

const fromDuckDB: DuckDBValueConverter<JS> = (value, type, converter) => {
  if (value instanceof DuckDBTimestampValue) return Number(value.micros) / 1000
  // Only nanosecond times are unsigned, and only they need every digit.
  if (typeof value === 'bigint' && type.typeId !== DuckDBTypeId.UBIGINT) return Number(value)
  return JSDuckDBValueConverter(value, type, converter)
}
