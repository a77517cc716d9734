import type { Json } from '../../store/json.ts'
import type { SqlResult } from '../../store/sql.ts'
import type { TableView } from './views.ts'

const MAX_BYTES = 30_000
const MAX_CELL = 300

/** Up to `maxRows` rows for people to see, and fewer where they are wide. */
export function tableOf(sql: string, { columns, rows }: SqlResult, maxRows: number): TableView {
  const shown: Json[][] = []
  let bytes = 0
  for (const row of rows.slice(0, maxRows)) {
    const cells = row.map(cutCell)
    bytes += Buffer.byteLength(JSON.stringify(cells))
    if (bytes > MAX_BYTES) break
    shown.push(cells)
  }
  return { type: 'table', sql, columns, rows: shown, rowCount: rows.length }
}

function cutCell(cell: Json): Json {
  const text = typeof cell === 'string' ? cell : JSON.stringify(cell)
  return text.length > MAX_CELL ? `${text.slice(0, MAX_CELL).toWellFormed()}…` : cell
}
