import { z } from 'zod'
import { PHRASES } from '../../store/dialects.ts'
import type { Json } from '../../store/json.ts'
import type { SqlDoor, SqlResult } from '../../store/sql.ts'
import { defineTool, type Tool } from '../harness/tool.ts'
import { tidy } from './numbers.ts'
import { query } from './query.ts'
import { tableOf } from './table.ts'

const SHOWN_ROWS = 50
const DIGITS = 7

export const NO_ROWS: string =
  'Check the names, their case and the time range against the real values, which the schema tool gives.'

export function runSql(door: SqlDoor): Tool {
  return defineTool({
    name: 'run_sql',
    description: `Runs one ${PHRASES[door.dialect].title} SELECT over the views. Compute shares and differences in it, and select ids to cite.`,
    input: z.object({ sql: z.string() }),
    async run({ sql }, { signal }) {
      const result = await query(door, sql, signal)
      return { value: resultValue(result), view: tableOf(sql, result, SHOWN_ROWS) }
    },
  })
}

export function resultValue({ columns, rows, truncated }: SqlResult): Json {
  const note = truncated
    ? 'These are only the first rows, so row_count is no total. Count or aggregate in SQL.'
    : rows.length === 0
      ? `No rows. ${NO_ROWS}`
      : undefined
  return tidy({ row_count: rows.length, truncated, note, columns, rows }, DIGITS)
}
