import type { Json } from '../../store/json.ts'

// What people are shown of a tool's result.

export interface TableView {
  type: 'table'
  sql: string
  columns: string[]
  /** The first ones, with long cells cut. */
  rows: Json[][]
  rowCount: number
}

export interface ChartView extends Omit<TableView, 'type'> {
  type: 'chart'
  title: string
  kind: 'bar' | 'line'
  /** Names of columns. The values of `splitBy` each get a series of their own. */
  x: string
  y: string[]
  splitBy: string | null
}
