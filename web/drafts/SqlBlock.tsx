import './sql-block.css'
import { Link } from '@tanstack/react-router'
import { SquareTerminal } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import { usePageSearch } from '../search.ts'
import { addressOf } from '../sql/search.ts'

// The parser is large, and the text reads well enough until it is here.
const HighlightedSql = lazy(() => import('./HighlightedSql.tsx'))

/** A query to read, with the way to run it. */
export function SqlBlock({ sql }: { sql: string }): ReactNode {
  const { project } = usePageSearch()
  return (
    <div className="sql-block">
      <pre className="code-block">
        <Suspense fallback={sql}>
          <HighlightedSql sql={sql} />
        </Suspense>
      </pre>
      <Link to="/sql" {...addressOf(sql, { project })} className="button" data-variant="quiet">
        <SquareTerminal size={14} />
        Open in SQL
      </Link>
    </div>
  )
}
