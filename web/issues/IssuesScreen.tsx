import './issues.css'
import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import { useIssues } from '../data/issues.ts'
import { NoSessions } from '../sessions/NoSessions.tsx'
import { formatCount, formatDuration, formatPercent, formatUsd } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Pager } from '../ui/Pager.tsx'
import { Loaded, LoadingState } from '../ui/states.tsx'
import { BlindSpots } from './BlindSpots.tsx'
import { IssueTable } from './IssueTable.tsx'
import { NoIssues } from './NoIssues.tsx'
import { StateFilter } from './StateFilter.tsx'
import { useIssuesSearch } from './search.ts'

const PAGE_SIZE = 50

export function IssuesScreen(): ReactNode {
  const { project, state } = useIssuesSearch()
  const navigate = useNavigate()
  const query = useIssues(project, state)
  const showOthers = (): Promise<void> => navigate({ to: '/sessions', search: { project, withOtherTraces: true } })
  const list = query.data && query.data.totals.allTurns > 0 ? query.data : undefined
  return (
    <Page title="Issues">
      <PageHeader title="Issues" actions={list && <StateFilter counts={list.counts} />}>
        {list && <p className="muted">{describeTotals(list.totals)}</p>}
      </PageHeader>
      <Loaded query={query}>
        {({ issues }) => {
          // That the last filter's list was empty says nothing of this one's.
          if (query.isPlaceholderData && issues.length === 0) return <LoadingState />
          return list ? <Issues list={list} /> : <NoSessions project={project} onShowOthers={showOthers} />
        }}
      </Loaded>
    </Page>
  )
}

function Issues({ list: { issues, totals } }: { list: IssueList }): ReactNode {
  const { project, state, page: wanted = 1 } = useIssuesSearch()
  const navigate = useNavigate()
  const page = Math.min(wanted, Math.ceil(issues.length / PAGE_SIZE))
  return (
    <>
      <BlindSpots startOpen={totals.affectedTurns === 0} />
      {issues.length === 0 ? (
        <NoIssues />
      ) : (
        <IssueTable issues={issues.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} />
      )}
      <Pager
        label="Pages of issues"
        page={page}
        pageSize={PAGE_SIZE}
        total={issues.length}
        onChange={(next) => navigate({ to: '/issues', search: { project, state, page: next } })}
      />
    </>
  )
}

function describeTotals(totals: IssueList['totals']): string {
  const { affectedTurns, allTurns, wastedMs, wastedTokens, wastedUsd, atLeast } = totals
  if (affectedTurns === 0) return `${formatCount(allTurns, 'turn')} stored`
  const touch = `Open issues touch ${formatCount(affectedTurns)} of ${formatCount(allTurns, 'turn')} (${formatPercent(affectedTurns / allTurns)})`
  const waste = [
    wastedMs && formatDuration(wastedMs),
    wastedTokens && formatCount(wastedTokens, 'token'),
    wastedUsd === null ? wastedTokens && 'an unknown sum of money' : wastedUsd && formatUsd(wastedUsd),
  ].filter((part) => typeof part === 'string')
  if (waste.length === 0) return touch
  return `${touch}, and wasted ${atLeast ? 'at least ' : ''}${new Intl.ListFormat('en-GB').format(waste)}`
}
