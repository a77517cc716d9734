import './sessions.css'
import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useSessions } from '../data/sessions.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Pager } from '../ui/Pager.tsx'
import { Switch } from '../ui/Switch.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { NoSessions } from './NoSessions.tsx'
import { SessionTable } from './SessionTable.tsx'
import { type SessionsSearch, useSessionsSearch } from './search.ts'

const PAGE_SIZE = 50

export function SessionsScreen(): ReactNode {
  const search = useSessionsSearch()
  const { project, page = 1, withOtherTraces = false } = search
  const navigate = useNavigate()
  const change = (changes: SessionsSearch): Promise<void> =>
    navigate({ to: '/sessions', search: { ...search, page: undefined, ...changes } })
  const query = useSessions({ project, withOtherTraces, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE })

  return (
    <Page title="Sessions">
      <PageHeader
        title="Sessions"
        actions={
          <Switch
            checked={withOtherTraces}
            onChange={(on) => change({ withOtherTraces: on || undefined })}
            title="Traces with no agent, model or tool span"
          >
            Other traces
          </Switch>
        }
      >
        {query.data && query.data.total > 0 && (
          <p className="muted">
            {formatCount(query.data.total, 'session')}, {formatCount(query.data.flagged)} flagged
          </p>
        )}
      </PageHeader>
      <Loaded query={query}>
        {({ sessions, total }) => {
          if (total === 0)
            return <NoSessions project={project} onShowOthers={() => change({ withOtherTraces: true })} />
          if (sessions.length === 0) {
            return (
              <EmptyState title="The list ends before this page">
                <Button onClick={() => change({})}>Go to the first page</Button>
              </EmptyState>
            )
          }
          return (
            <>
              <SessionTable sessions={sessions} />
              <Pager
                label="Pages of sessions"
                page={page}
                pageSize={PAGE_SIZE}
                total={total}
                onChange={(next) => change({ page: next })}
              />
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}
