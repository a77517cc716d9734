import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useCoverage } from '../data/issues.ts'
import { useRules } from '../data/rules.ts'
import { formatCount } from '../ui/format.ts'
import { EmptyState, LoadingState } from '../ui/states.tsx'
import { useIssuesSearch } from './search.ts'

/** Says nothing until it is known how much the rules could see. */
export function NoIssues(): ReactNode {
  const { project, state } = useIssuesSearch()
  const coverage = useCoverage(project)
  const rules = useRules(project)
  if (state) return <EmptyState title={`No ${state} issues`} />
  if (coverage.isPending || rules.isPending) return <LoadingState />

  const all = rules.data?.rules ?? []
  const off = all.filter((rule) => !rule.enabled).length
  const sawAll = coverage.data?.length === 0 && rules.data?.rescan === null && !all.some((rule) => rule.failure)
  return (
    <EmptyState title={sawAll ? 'No open issues' : 'No open issues in what could be checked'}>
      <p>
        {sawAll
          ? 'New turns are checked as they arrive.'
          : 'That does not mean that all is well: the notes above say what was not checked.'}
      </p>
      {off > 0 && (
        <Link to="/rules" search={{ project }} className="link">
          {formatCount(off, 'rule')} switched off
        </Link>
      )}
    </EmptyState>
  )
}
