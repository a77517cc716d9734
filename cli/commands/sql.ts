import { text } from 'node:stream/consumers'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'
import type { SqlResult } from '../../store/sql.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { paint, print, printTable, warn } from '../terminal.ts'

const MAX_CELL_LENGTH = 80

export async function sql(statement: string, options: Destination & { json?: boolean }): Promise<void> {
  const body = { sql: statement === '-' ? await text(process.stdin) : statement }
  const result = await withClient(options, { create: false }, (client) => callApi<SqlResult>(client, '/api/sql', body))
  if (options.json) return print(JSON.stringify(result))

  const { columns, rows, truncated } = result
  const numeric = columns.map((_, column) => rows.some((row) => typeof row[column] === 'number'))
  printTable([columns, ...rows.map((row) => row.map(toCell))], numeric)
  print(paint('dim', `(${formatCount(rows.length, 'row')})`))
  if (truncated) warn('The result was cut off here. Narrow the query, or page through it with LIMIT and OFFSET.')
}

function toCell(value: Json): string {
  if (value === null) return 'NULL'
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(10)))
  return excerpt(typeof value === 'string' ? value : JSON.stringify(value), MAX_CELL_LENGTH)
}
