import './issues.css'
import { type ReactNode, useState } from 'react'
import type { IssueList } from '../../api/types.ts'
import { useIssues } from '../data/issues.ts'
import { NoTurns } from '../first-run/NoTurns.tsx'
import { formatCount, formatDuration, formatPercent, formatUsd } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { BlindSpots } from './BlindSpots.tsx'
import { RankedIssues } from './RankedIssues.tsx'
import { StateFilter } from './StateFilter.tsx'
import { useIssuesSearch } from './search.ts'

export function IssuesScreen(): ReactNode {
  const { project, state, page = 1 } = useIssuesSearch()
  const query = useIssues(project, state, page)
  const list = query.data
  // The ranking of a page that was empty a moment ago follows what arrives, until someone starts to read it.
  const [isFilling, setIsFilling] = useState(false)
  if (list?.totals.allTurns === 0 && !query.isPlaceholderData) {
    if (!isFilling) setIsFilling(true)
    return <NoTurns title="Issues" />
  }
  return (
    <Page title="Issues">
      <PageHeader title="Issues" actions={list && <StateFilter counts={list.counts} />}>
        {list && <p className="muted">{describeTotals(list.totals)}</p>}
      </PageHeader>
      <Loaded query={query}>
        {(loaded) => (
          <>
            <BlindSpots startOpen={loaded.totals.affectedTurns === 0} />
            <RankedIssues
              key={JSON.stringify([project, state])}
              list={loaded}
              isStandIn={query.isPlaceholderData}
              holds={query.isFetchedAfterMount && !query.isPlaceholderData && !isFilling}
              onTouch={() => setIsFilling(false)}
            />
          </>
        )}
      </Loaded>
    </Page>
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
