import type { ReactNode } from 'react'
import { formatCount } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import type { CallRow, ModelRow } from './call-columns.tsx'
import type { CallSort } from './search.ts'

const SORTS: Record<CallSort, { label: string; value(row: CallRow & Partial<ModelRow>): number | null | undefined }> = {
  calls: { label: 'Calls', value: ({ calls }) => calls },
  failures: { label: 'Failures', value: ({ failureRate }) => failureRate },
  p95: { label: 'p95', value: ({ p95Ms }) => p95Ms },
  flagged: { label: 'Flagged', value: ({ flaggedTurns, turns }) => flaggedTurns / turns },
  cost: { label: 'Cost', value: ({ costUsd }) => costUsd },
}

interface CallTableProps<Row> {
  by: 'tool' | 'model'
  breakdown: { rows: Row[]; total: number }
  columns: Column<Row>[]
  sorts: readonly CallSort[]
  sort: CallSort | undefined
  onSort(sort: CallSort | undefined): void
}

export function CallTable<Row extends CallRow>(props: CallTableProps<Row>): ReactNode {
  const { by, breakdown, columns, sorts, sort = 'calls', onSort } = props
  const { value } = SORTS[sort]
  const rows = breakdown.rows.toSorted((a, b) => (value(b) ?? -1) - (value(a) ?? -1))
  return (
    <section className="call-table" aria-label={`By ${by}`}>
      <header>
        <h2>By {by}</h2>
        <span className="muted">
          {rows.length < breakdown.total && `The ${rows.length} most called of ${formatCount(breakdown.total)}`}
        </span>
        {rows.length > 1 && (
          <Segmented
            label={`Sort ${by}s by`}
            choices={sorts.map((choice) => ({ value: choice, label: SORTS[choice].label }))}
            value={sort}
            onChange={(chosen) => onSort(chosen === 'calls' ? undefined : chosen)}
          />
        )}
      </header>
      {rows.length === 0 ? (
        <p className="card call-table-empty muted">No {by} was called in this period.</p>
      ) : (
        <Table label={`Calls by ${by}`} columns={columns} rows={rows} keyOf={({ name }) => JSON.stringify(name)} />
      )}
    </section>
  )
}
