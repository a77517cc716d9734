import { useNavigate } from '@tanstack/react-router'
import { ArrowUpDown } from 'lucide-react'
import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import { describePeriod } from '../charts/period.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Pager } from '../ui/Pager.tsx'
import { IssueTable } from './IssueTable.tsx'
import { NoIssues } from './NoIssues.tsx'
import { useIssuesSearch } from './search.ts'
import { useSteadyOrder } from './steady-order.ts'

const PAGE_SIZE = 50

interface RankedIssuesProps {
  list: IssueList
  /** Keeps the rows where they are, whatever a refresh brings. */
  holds: boolean
  onTouch(): void
}

export function RankedIssues({ list: { issues, timeline }, holds, onTouch }: RankedIssuesProps): ReactNode {
  const { project, state, page: wanted = 1 } = useIssuesSearch()
  const navigate = useNavigate()
  const states = state ? [state] : ['open', 'regressed']
  const ranked = issues.filter((issue) => states.includes(issue.state)).map(({ issueId }) => issueId)
  const { ids, isStale, catchUp } = useSteadyOrder(ranked, holds)
  useCommand({ label: 'Update the ranking', keys: '.', enabled: isStale, run: catchUp })

  const byId = new Map(issues.map((issue) => [issue.issueId, issue]))
  const rows = ids.flatMap((id) => byId.get(id) ?? [])
  if (rows.length === 0) return <NoIssues />
  const page = Math.min(wanted, Math.ceil(rows.length / PAGE_SIZE))
  return (
    <>
      <div className="issue-list" onPointerMove={onTouch} onFocusCapture={onTouch}>
        <div className="rank-again" aria-live="polite">
          {isStale && (
            <Button variant="primary" onClick={catchUp}>
              <ArrowUpDown size={14} />
              Update the ranking
            </Button>
          )}
        </div>
        <IssueTable issues={rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} />
      </div>
      <p className="issue-meta">
        Ranked by impact. Trends show affected turns per {timeline.per}, {describePeriod(timeline)}.
      </p>
      <Pager
        label="Pages of issues"
        page={page}
        pageSize={PAGE_SIZE}
        total={rows.length}
        onChange={(next) => navigate({ to: '/issues', search: { project, state, page: next } })}
      />
    </>
  )
}
