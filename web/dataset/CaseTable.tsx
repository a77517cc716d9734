import type { ReactNode } from 'react'
import type { CaseSummary } from '../data/datasets.ts'
import { excerpt, formatCount, NOTHING } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { DatasetLink, Origin, SyntheticMark } from './links.tsx'
import { describeExpects } from './words.ts'

export interface Selection {
  ids: string[]
  onChange(ids: string[]): void
}

const COLUMNS: Column<CaseSummary>[] = [
  {
    title: 'History',
    width: 88,
    numeric: true,
    cell: ({ historySteps }) => (historySteps ? formatCount(historySteps, 'step') : NOTHING),
  },
  { title: 'Tool calls', width: 88, numeric: true, cell: ({ toolCalls }) => toolCalls || NOTHING },
  {
    title: 'From',
    width: 208,
    numeric: true,
    cell: (one) => (
      <span className="case-control">
        <Origin one={one} />
      </span>
    ),
  },
]

export function CaseTable({ cases, selection }: { cases: CaseSummary[]; selection: Selection | undefined }): ReactNode {
  const first = { title: 'Case', cell: (one: CaseSummary) => <CaseCell one={one} selection={selection} /> }
  return <Table label="Cases" columns={[first, ...COLUMNS]} rows={cases} keyOf={({ id }) => id} />
}

function CaseCell({ one, selection }: { one: CaseSummary; selection: Selection | undefined }): ReactNode {
  const { id, input, expects, synthetic } = one
  const title = input || id
  return (
    <div className="case-cell">
      {selection && (
        <label className="case-control">
          <input
            type="checkbox"
            aria-label={`Select ${excerpt(title, 60)}`}
            checked={selection.ids.includes(id)}
            onChange={({ target }) =>
              selection.onChange(
                target.checked ? [...selection.ids, id] : selection.ids.filter((other) => other !== id),
              )
            }
          />
        </label>
      )}
      <div className="row-title">
        <DatasetLink show={{ case: id }} className="row-link">
          <bdi>{title}</bdi>
        </DatasetLink>
        <div className="muted">
          {synthetic && <SyntheticMark />}
          {excerpt(describeExpects(expects), 200)}
        </div>
      </div>
    </div>
  )
}
