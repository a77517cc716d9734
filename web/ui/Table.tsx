import './table.css'
import { type ReactNode, useRef } from 'react'
import { useRowKeys } from '../keys/rows.ts'
import { NOTHING, UNKNOWN } from './format.ts'

export interface Column<Row> {
  title: string
  /** In pixels. The first column has none, and takes what is left. */
  width?: number
  numeric?: boolean
  cell(row: Row): ReactNode
}

interface TableProps<Row> {
  label: string
  columns: Column<Row>[]
  rows: Row[]
  keyOf(row: Row): string
}

/** A link of the class `row-link` makes its whole row clickable, and j and k reach it. On narrow screens each row wraps. */
export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): ReactNode {
  const ref = useRef<HTMLDivElement>(null)
  useRowKeys(ref)
  return (
    <div className="card table" ref={ref}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, width, numeric }) => (
              <th key={title} scope="col" style={{ width }} data-numeric={numeric}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, numeric, cell }) => {
                const content = cell(row)
                return (
                  <td
                    key={title}
                    className={content === UNKNOWN || content === NOTHING ? 'muted' : undefined}
                    data-title={title}
                    data-nothing={content === NOTHING || undefined}
                    data-numeric={numeric}
                  >
                    {content}
                  </td>
                )
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
