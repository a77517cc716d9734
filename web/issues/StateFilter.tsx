import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { formatCount } from '../ui/format.ts'

export function StateFilter({ counts }: Pick<IssueList, 'counts'>): ReactNode {
  const { project } = usePageSearch()
  const choices = [
    { label: 'Open', state: undefined, count: counts.open + counts.regressed },
    { label: 'Regressed', state: 'regressed', count: counts.regressed },
    { label: 'Resolved', state: 'resolved', count: counts.resolved },
    { label: 'Muted', state: 'muted', count: counts.muted },
  ] as const
  return (
    <nav className="state-filter" aria-label="State">
      {choices.map(({ label, state, count }) => (
        <Link key={label} to="/issues" search={{ project, state }} activeOptions={{ explicitUndefined: true }}>
          {label} <span data-urgent={state === 'regressed' && count > 0}>{formatCount(count)}</span>
        </Link>
      ))}
    </nav>
  )
}
