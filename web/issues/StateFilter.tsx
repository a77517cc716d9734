import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import { formatCount } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { useIssuesSearch } from './search.ts'

export function StateFilter({ counts }: Pick<IssueList, 'counts'>): ReactNode {
  const { project, state } = useIssuesSearch()
  const navigate = useNavigate()
  const choices = [
    { name: 'Open', value: undefined, count: counts.open + counts.regressed },
    { name: 'Regressed', value: 'regressed', count: counts.regressed },
    { name: 'Resolved', value: 'resolved', count: counts.resolved },
    { name: 'Muted', value: 'muted', count: counts.muted },
  ] as const
  return (
    <Segmented
      label="State"
      choices={choices.map(({ name, value, count }) => ({
        value,
        label: (
          <>
            {name}{' '}
            <span className="state-count" data-urgent={value === 'regressed' && count > 0}>
              {formatCount(count)}
            </span>
          </>
        ),
      }))}
      value={state}
      onChange={(chosen) => navigate({ to: '/issues', search: { project, state: chosen } })}
    />
  )
}
