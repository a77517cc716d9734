import './sessions.css'
import type { ReactNode } from 'react'
import type { SessionPage } from '../../api/types.ts'
import { RequestFailure } from '../data/request.ts'
import { useSessions } from '../data/sessions.ts'
import { NoSessions } from '../first-run/NoSessions.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Pager } from '../ui/Pager.tsx'
import { Switch } from '../ui/Switch.tsx'
import { EmptyState, Loaded, LoadingState } from '../ui/states.tsx'
import { useVisit } from '../visit.ts'
import { FilterBar } from './FilterBar.tsx'
import { isFiltered, NO_FILTER } from './filters.ts'
import { News } from './News.tsx'
import { NoMatches } from './NoMatches.tsx'
import { SessionTable } from './SessionTable.tsx'
import { filterOf, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

export function SessionsScreen(): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const query = useSessions({ ...filterOf(search), sort: search.sort, cursor: search.cursor }, useVisit(search))
  const { data, error, isPlaceholderData } = query
  const hasNothingToFilter = data?.total === 0 && !isPlaceholderData && !isFiltered(search)

  return (
    <Page title="Sessions">
      <PageHeader
        title="Sessions"
        actions={
          <Switch
            checked={search.withOtherTraces ?? false}
            onChange={(on) => change({ withOtherTraces: on || undefined })}
            title="Traces with no agent, model or tool span"
          >
            Other traces
          </Switch>
        }
      >
        {!hasNothingToFilter && (
          <p className="muted session-count" aria-live="polite">
            {data && `${formatCount(data.total, 'session')}, ${formatCount(data.flagged)} flagged`}
          </p>
        )}
      </PageHeader>
      {!hasNothingToFilter && <FilterBar />}
      <div className="session-list" aria-busy={isPlaceholderData}>
        {data && !isPlaceholderData && <News page={data} onRefresh={query.refetch} />}
        {error instanceof RequestFailure && error.status === 400 ? (
          <Refusal reason={error.message} />
        ) : (
          <Loaded query={query}>{(page) => <Listing page={page} isStale={isPlaceholderData} />}</Loaded>
        )}
      </div>
    </Page>
  )
}

/** For a URL that was edited by hand or cut short, where trying again would not help. */
function Refusal({ reason }: { reason: string }): ReactNode {
  const { cursor } = useSessionsSearch()
  const change = useChangeSessionsSearch()
  return (
    <EmptyState title="This address cannot be read">
      <p role="alert">{reason}</p>
      <Button onClick={() => change(cursor ? {} : NO_FILTER)}>
        {cursor ? 'Go to the first page' : 'Clear all filters'}
      </Button>
    </EmptyState>
  )
}

/** A stale page is that of the filter before, and stands in until the new one is here. */
function Listing({ page, isStale }: { page: SessionPage; isStale: boolean }): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const goTo = (cursor: string | null): (() => void) | undefined => (cursor ? () => change({ cursor }) : undefined)
  if (page.sessions.length > 0) {
    return (
      <>
        <SessionTable sessions={page.sessions} />
        {!isStale && (
          <Pager
            label="Pages of sessions"
            preceding={page.preceding}
            shown={page.sessions.length}
            total={page.total}
            onPrevious={goTo(page.previous)}
            onNext={goTo(page.next)}
          />
        )}
      </>
    )
  }
  if (isStale) return <LoadingState />
  if (page.total > 0) {
    return (
      <EmptyState title="The list ends before this page">
        <Button onClick={() => change({})}>Go to the first page</Button>
      </EmptyState>
    )
  }
  if (isFiltered(search)) return <NoMatches />
  return <NoSessions project={search.project} />
}
