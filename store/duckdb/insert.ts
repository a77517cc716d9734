import { type DuckDBConnection, DuckDBDataChunk, type DuckDBType, DuckDBTypeId } from '@duckdb/node-api'
import duckdb, { type Vector } from '@duckdb/node-bindings'
import { camelCase } from '../statement.ts'

// Fills DuckDB's vectors a column at a time. The client's own writer makes several objects of each value.

type Column = { key: string; type: DuckDBType }
type Row = Record<string, unknown>

const CHUNK_ROWS = duckdb.vector_size()
const knownColumns = new Map<string, Column[]>()

/** Appends to a table of the `internal` schema. Properties that have no column are ignored. `shared` has an object for each
 * row, whose properties go first. */
export async function insert(
  connection: DuckDBConnection,
  table: string,
  rows: object[],
  shared: object[] = [],
): Promise<void> {
  if (rows.length === 0) return
  const columns = await columnsOf(connection, table)
  const appender = await connection.createAppender(table, 'internal')
  try {
    for (let from = 0; from < rows.length; from += CHUNK_ROWS) {
      const [own, beside] = [
        rows.slice(from, from + CHUNK_ROWS) as Row[],
        shared.slice(from, from + CHUNK_ROWS) as Row[],
      ]
      const chunk = DuckDBDataChunk.create(
        columns.map(({ type }) => type),
        own.length,
      )
      for (const [index, { key, type }] of columns.entries()) {
        const values = (beside[0] && key in beside[0] ? beside : own).map((row) => row[key] ?? null)
        fill(duckdb.data_chunk_get_vector(chunk.chunk, index), type.typeId, values)
      }
      appender.appendDataChunk(chunk)
      // The garbage collector does not know how much a chunk holds.
      chunk.reset()
    }
    appender.flushSync()
  } finally {
    // Closing flushes, which after a failure would write half a batch.
    appender.clear()
    appender.closeSync()
  }
}

async function columnsOf(connection: DuckDBConnection, table: string): Promise<Column[]> {
  let columns = knownColumns.get(table)
  if (!columns) {
    const empty = await connection.run(`FROM internal.${table} LIMIT 0`)
    columns = empty.columnNames().map((name, index) => ({ key: camelCase(name), type: empty.columnType(index) }))
    knownColumns.set(table, columns)
  }
  return columns
}

function fill(vector: Vector, type: DuckDBTypeId, values: unknown[]): void {
  if (values.includes(null)) markNulls(vector, values)
  if (type === DuckDBTypeId.VARCHAR) fillTexts(vector, values as (string | null)[])
  else if (type === DuckDBTypeId.LIST) fillLists(vector, values as (string[] | null)[])
  else copy(vector, packed(type, values))
}

function markNulls(vector: Vector, values: unknown[]): void {
  const valid = new Uint8Array(Math.ceil(values.length / 64) * 8).fill(0xff)
  for (let row = 0; row < values.length; row++)
    if (values[row] === null) (valid[row >> 3] as number) &= ~(1 << (row & 7))
  duckdb.vector_ensure_validity_writable(vector)
  duckdb.copy_data_to_vector_validity(vector, 0, valid.buffer, 0, valid.length)
}

function fillTexts(vector: Vector, texts: (string | null)[]): void {
  const assign = duckdb.vector_assign_string_element
  for (let row = 0; row < texts.length; row++) {
    const text = texts[row] as string | null
    if (text !== null) assign(vector, row, text)
  }
}

function fillLists(vector: Vector, lists: (string[] | null)[]): void {
  const items: string[] = []
  const offsetsAndLengths: number[] = []
  for (const list of lists) {
    offsetsAndLengths.push(items.length, list?.length ?? 0)
    for (const item of list ?? []) items.push(item)
  }
  copy(vector, wide(offsetsAndLengths, 1))
  duckdb.list_vector_reserve(vector, items.length)
  duckdb.list_vector_set_size(vector, items.length)
  fillTexts(duckdb.list_vector_get_child(vector), items)
}

function packed(type: DuckDBTypeId, values: unknown[]): ArrayBufferView<ArrayBuffer> {
  const numbers = values as number[]
  switch (type) {
    case DuckDBTypeId.BOOLEAN:
      return new Uint8Array(numbers)
    case DuckDBTypeId.INTEGER:
      return new Int32Array(numbers)
    case DuckDBTypeId.DOUBLE:
      return new Float64Array(numbers)
    case DuckDBTypeId.BIGINT:
      return wide(numbers, 1)
    case DuckDBTypeId.TIMESTAMP:
      return wide(numbers, 1000)
    case DuckDBTypeId.UBIGINT:
      return new BigUint64Array(values.map((value) => (value as bigint | null) ?? 0n))
    default:
      throw new Error(`No column of the type ${DuckDBTypeId[type]} can be written`)
  }
}

const MAX_BIGINT = 2 ** 62

/** 64-bit integers, each as its two halves, since a BigInt for each would cost more than all the rest. */
function wide(numbers: number[], scale: number): Int32Array<ArrayBuffer> {
  const halves = new Int32Array(numbers.length * 2)
  for (let row = 0; row < numbers.length; row++) {
    const whole = Math.min(Math.round((numbers[row] as number) * scale), MAX_BIGINT)
    halves[row * 2] = whole | 0
    halves[row * 2 + 1] = Math.floor(whole / 2 ** 32)
  }
  return halves
}

function copy(vector: Vector, data: ArrayBufferView<ArrayBuffer>): void {
  duckdb.copy_data_to_vector(vector, 0, data.buffer, 0, data.byteLength)
}
