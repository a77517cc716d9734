import { z } from 'zod'
import type { SqlDoor, SqlResult } from '../../store/sql.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { tidy } from './numbers.ts'
import { query } from './query.ts'
import { NO_ROWS, resultValue } from './run-sql.ts'
import { tableOf } from './table.ts'
import type { ChartView } from './views.ts'

const MAX_ROWS = 500
const MAX_SERIES = 8

const input = z.object({
  sql: z.string(),
  title: z.string().max(200),
  kind: z.enum(['bar', 'line']),
  x: z.string().describe('A column'),
  y: z
    .preprocess((y) => (typeof y === 'string' ? [y] : y), z.array(z.string()).min(1).max(MAX_SERIES))
    .describe('Numeric columns'),
  split_by: z.string().optional().describe('A column whose values each get a series'),
})

export function chart(door: SqlDoor): Tool {
  return defineTool({
    name: 'chart',
    description: "Shows the person a chart of a query's rows, in their order, and gives you the rows.",
    input,
    async run({ sql, title, kind, ...axes }, { signal }) {
      const result = await query(door, sql, signal)
      const x = columnOf(result, axes.x)
      const y = [...new Set(axes.y.map((name) => columnOf(result, name)))]
      const splitBy = axes.split_by ? columnOf(result, axes.split_by) : null
      const columns = [...new Set([x, ...y, ...(splitBy ? [splitBy] : [])])]
      const rows = result.rows.map((row) => columns.map((name) => tidy(row[result.columns.indexOf(name)], 7)))
      const drawn = { ...result, columns, rows }
      const table = tableOf(sql, drawn, MAX_ROWS)
      if (table.rows.length < rows.length || result.truncated)
        throw new ToolError(
          `${rows.length} rows are too many to draw`,
          'Group by a longer period, or keep the largest few with ORDER BY and LIMIT.',
        )
      const view: ChartView = { ...table, type: 'chart', title, kind, x, y, splitBy }
      checkDrawable(view)
      return { value: resultValue(result), view }
    },
  })
}

function columnOf({ columns }: SqlResult, name: string): string {
  const column =
    columns.find((one) => one === name) ?? columns.find((one) => one.toLowerCase() === name.trim().toLowerCase())
  if (column === undefined)
    throw new ToolError(`the query has no column ${name}`, `Its columns are ${columns.join(', ')}. Name one with AS.`)
  return column
}

function checkDrawable({ columns, rows, x, y, splitBy }: ChartView): void {
  const valuesOf = (name: string): unknown[] => rows.map((row) => row[columns.indexOf(name)])
  const distinct = (...names: string[]): number =>
    new Set(rows.map((row) => JSON.stringify(names.map((name) => row[columns.indexOf(name)])))).size

  if (rows.length === 0) throw new ToolError('the query gives no rows to draw', NO_ROWS)
  for (const name of y) {
    if (valuesOf(name).some((value) => value !== null && typeof value !== 'number'))
      throw new ToolError(`${name} is not numeric`, 'y takes numbers. Names and times go in x or split_by.')
  }
  if (splitBy && y.length > 1) throw new ToolError('split_by takes one y', 'Draw a chart for each y, or drop split_by.')
  if (splitBy && distinct(splitBy) > MAX_SERIES)
    throw new ToolError(
      `${splitBy} has ${distinct(splitBy)} values, and a chart has up to ${MAX_SERIES} series`,
      "Keep the largest few, and group the rest as 'other'.",
    )
  if (distinct(x, ...(splitBy ? [splitBy] : [])) < rows.length)
    throw new ToolError(
      `several rows have the same ${x}`,
      `GROUP BY ${x}, or give the column that tells them apart as split_by.`,
    )
}
