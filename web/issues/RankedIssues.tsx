import { Navigate, useNavigate } from '@tanstack/react-router'
import { ArrowUpDown } from 'lucide-react'
import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import { ISSUES_PER_PAGE } from '../data/issues.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Pager } from '../ui/Pager.tsx'
import { LoadingState } from '../ui/states.tsx'
import { describePeriod } from '../ui/time-range.ts'
import { IssueTable } from './IssueTable.tsx'
import { NoIssues } from './NoIssues.tsx'
import { useIssuesSearch } from './search.ts'
import { useSteadyRows } from './steady-order.ts'

interface RankedIssuesProps {
  list: IssueList
  /** The list is that of the page before, until the new one is here. */
  isStandIn: boolean
  /** Keeps the rows where they are, whatever a refresh brings. */
  holds: boolean
  onTouch(): void
}

export function RankedIssues({
  list: { issues, total, timeline },
  isStandIn,
  holds,
  onTouch,
}: RankedIssuesProps): ReactNode {
  const { project, state, page = 1 } = useIssuesSearch()
  const navigate = useNavigate()
  const { rows, isStale, catchUp } = useSteadyRows(project, issues, holds)
  useCommand({ label: 'Update the ranking', keys: '.', enabled: isStale, run: catchUp })

  const pages = Math.ceil(total / ISSUES_PER_PAGE)
  const goTo = (next: number): Promise<void> => navigate({ to: '/issues', search: { project, state, page: next } })
  if (rows.length === 0) {
    if (isStandIn) return <LoadingState />
    return total > 0 ? <Navigate to="/issues" search={{ project, state, page: pages }} replace /> : <NoIssues />
  }
  return (
    <>
      <div className="issue-list" aria-busy={isStandIn} onPointerMove={onTouch} onFocusCapture={onTouch}>
        <div className="rank-again" aria-live="polite">
          {isStale && (
            <Button variant="primary" onClick={catchUp}>
              <ArrowUpDown size={14} />
              Update the ranking
            </Button>
          )}
        </div>
        <IssueTable issues={rows} />
      </div>
      <p className="issue-meta">
        Ranked by impact. Trends show affected turns per {timeline.per}, {describePeriod(timeline)}.
        {rows.some(({ sampled }) => sampled) &&
          ' For what only a model found, they show the turns that it read, and counts are estimates.'}
      </p>
      <Pager
        label="Pages of issues"
        preceding={(page - 1) * ISSUES_PER_PAGE}
        shown={issues.length}
        total={total}
        onPrevious={page > 1 ? () => goTo(page - 1) : undefined}
        onNext={page < pages ? () => goTo(page + 1) : undefined}
      />
    </>
  )
}
