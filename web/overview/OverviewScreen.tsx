import './overview.css'
import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { keysOf } from '../charts/period.ts'
import { type Overview, useOverview } from '../data/overview.ts'
import { NoTurns } from '../first-run/NoTurns.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { EmptyState, Loaded, Problem } from '../ui/states.tsx'
import { TimeRange } from '../ui/TimeRange.tsx'
import { describePeriod, resolveTimeRange } from '../ui/time-range.ts'
import { CallTable } from './CallTable.tsx'
import { Charts } from './Charts.tsx'
import { callColumns, modelColumns } from './call-columns.tsx'
import { Headlines } from './Headlines.tsx'
import { MODEL_SORTS, type OverviewSearch, TOOL_SORTS, useOverviewSearch } from './search.ts'

export function OverviewScreen(): ReactNode {
  const search = useOverviewSearch()
  const { project, from, to, last } = search
  const navigate = useNavigate()
  const query = useOverview(project, { from, to, last })
  const { problem } = resolveTimeRange(search, 0)
  const hasRange = Boolean(from || to || last)
  const change = (keys: OverviewSearch): Promise<void> => navigate({ to: '/overview', search: { ...search, ...keys } })
  const showLatest = (): Promise<void> => change({ from: undefined, to: undefined, last: undefined })

  const shown = problem || query.isPlaceholderData ? undefined : query.data
  if (!hasRange && shown?.totals.turns === 0) return <NoTurns title="Overview" />
  const actions = (
    <div className="actions">
      {hasRange && (
        <Button variant="quiet" onClick={showLatest}>
          Latest activity
        </Button>
      )}
      {(hasRange || shown) && (
        <TimeRange value={hasRange || !shown ? search : keysOf(shown)} onChange={change} offersAllTime={false} />
      )}
    </div>
  )
  return (
    <Page title="Overview">
      <PageHeader title="Overview" actions={actions}>
        {!problem && query.data && <p className="muted">{describeScope(query.data)}</p>}
      </PageHeader>
      {problem ? (
        <Problem {...problem} />
      ) : (
        <Loaded query={query}>
          {(overview) => (
            <div className="overview" aria-busy={query.isPlaceholderData}>
              {overview.totals.turns > 0 ? (
                <Dashboard overview={overview} />
              ) : (
                <EmptyState title="No turns in this period">
                  <Button onClick={showLatest}>Show the latest turns</Button>
                </EmptyState>
              )}
            </div>
          )}
        </Loaded>
      )}
    </Page>
  )
}

function describeScope({ totals, previous }: Overview): string {
  const scope = `${formatCount(totals.turns, 'turn')} in ${formatCount(totals.sessions, 'session')}`
  return previous.turns > 0 ? `${scope}, compared with ${describePeriod(previous)}` : scope
}

function Dashboard({ overview }: { overview: Overview }): ReactNode {
  const search = useOverviewSearch()
  const navigate = useNavigate()
  const scope = { project: search.project, ...keysOf(overview) }
  const sortBy = (keys: OverviewSearch): Promise<void> =>
    navigate({ to: '/overview', search: { ...search, ...keys }, replace: true, resetScroll: false })
  return (
    <>
      <Headlines {...overview} />
      <Charts {...overview} />
      <CallTable
        by="model"
        breakdown={overview.models}
        columns={modelColumns(scope)}
        sorts={MODEL_SORTS}
        sort={search.modelSort}
        onSort={(modelSort) => sortBy({ modelSort })}
      />
      <CallTable
        by="tool"
        breakdown={overview.tools}
        columns={callColumns('tool', scope)}
        sorts={TOOL_SORTS}
        sort={search.toolSort}
        onSort={(toolSort) => sortBy({ toolSort })}
      />
    </>
  )
}
