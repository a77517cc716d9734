import {
  BIGINT,
  type DuckDBConnection,
  DuckDBDataChunkWriter,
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

// Between objects and rows: `turnId` is the column `turn_id`, and a TIMESTAMP is milliseconds since 1970.

export type Parameters = Record<string, string | number | boolean | null | string[]>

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

/** Appends to a table of the `internal` schema. Properties that have no column are ignored. */
export async function insert(connection: DuckDBConnection, table: string, rows: object[]): Promise<void> {
  if (rows.length === 0) return
  const columns = await columnsOf(connection, table)
  const appender = await connection.createAppender(table, 'internal')
  try {
    const writer = DuckDBDataChunkWriter.forAppender(appender)
    for (const row of rows as Record<string, unknown>[]) {
      writer.appendRow(columns.map(({ key, type }) => toDuckDB(row[key], type)))
    }
    writer.flush()
    appender.flushSync()
  } finally {
    // Closing flushes, which after a failure would write half a batch.
    appender.clear()
    appender.closeSync()
  }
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

type Column = { key: string; type: DuckDBType }
const knownColumns = new Map<string, Column[]>()

async function columnsOf(connection: DuckDBConnection, table: string): Promise<Column[]> {
  let columns = knownColumns.get(table)
  if (!columns) {
    const empty = await connection.run(`FROM internal.${table} LIMIT 0`)
    columns = empty.columnNames().map((name, index) => ({ key: camelCase(name), type: empty.columnType(index) }))
    knownColumns.set(table, columns)
  }
  return columns
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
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

const MAX_BIGINT = 2 ** 62

function toDuckDB(value: unknown, type: DuckDBType): DuckDBValue {
  if (value === null || value === undefined) return null
  switch (type.typeId) {
    case DuckDBTypeId.BIGINT:
      return BigInt(Math.min(Math.round(value as number), MAX_BIGINT))
    case DuckDBTypeId.TIMESTAMP:
      return new DuckDBTimestampValue(BigInt(Math.round((value as number) * 1000)))
    case DuckDBTypeId.LIST:
      return listValue(value as string[])
    default:
      return value as DuckDBValue
  }
}

const fromDuckDB: DuckDBValueConverter<JS> = (value, type, converter) => {
  if (value instanceof DuckDBTimestampValue) return Number(value.micros) / 1000
  // Only nanosecond times are unsigned, and only they need every digit.
  if (typeof value === 'bigint' && type.typeId !== DuckDBTypeId.UBIGINT) return Number(value)
  return JSDuckDBValueConverter(value, type, converter)
}
