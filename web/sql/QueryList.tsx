import { ChartColumn, Table2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Example } from './examples.ts'

interface QueryListProps {
  label: string
  queries: Example[]
  /** Their titles are SQL. */
  code?: boolean
  onPick(query: Example): void
}

export function QueryList({ label, queries, code = false, onPick }: QueryListProps): ReactNode {
  return (
    <ul className="sql-queries" aria-label={label}>
      {queries.map((query) => (
        <li key={query.sql}>
          <button type="button" className="sql-pick" onClick={() => onPick(query)}>
            {!code && (query.view ? <ChartColumn size={14} /> : <Table2 size={14} />)}
            {code ? <code>{query.title}</code> : query.title}
          </button>
        </li>
      ))}
    </ul>
  )
}
