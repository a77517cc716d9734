import './session.css'
import { Link, useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../api/types.ts'
import { useSession } from '../data/turns.ts'
import { SpanPanel } from '../spans/SpanPanel.tsx'
import { useTraceSearch } from '../turn/search.ts'
import { Facts } from '../ui/Facts.tsx'
import { excerpt, formatCount, formatDuration, formatTokens, formatUsd } from '../ui/format.ts'
import { Icon } from '../ui/Icon.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { SessionTurns } from './SessionTurns.tsx'

export function SessionScreen(): ReactNode {
  const params = useParams({ strict: false })
  const sessionId = params.sessionId ?? params._splat ?? ''
  const { project, trace, span } = useTraceSearch()
  const query = useSession(sessionId, project)
  return (
    <Page narrow title={`Session ${sessionId}`} panel={trace && span && <SpanPanel traceId={trace} spanId={span} />}>
      <Loaded query={query}>
        {({ session, turns }) => (
          <>
            <SessionHeader session={session} />
            <SessionTurns turns={turns} />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function SessionHeader({ session }: { session: SessionSummary }): ReactNode {
  const { project } = useTraceSearch()
  return (
    <PageHeader
      title={excerpt(session.input?.trim() || session.name || session.sessionId, 100)}
      trail={
        <>
          <Link to="/sessions" search={{ project }} activeOptions={{ exact: true }}>
            Sessions
          </Link>
          <Icon name="chevron" />
          <span className="mono truncate">{session.sessionId}</span>
        </>
      }
    >
      <Facts
        facts={{
          Project: session.project,
          User: session.userId,
          Started: <Time ms={session.startTime} />,
          Turns: formatCount(session.turns),
          Duration: formatDuration(session.durationMs),
          Tokens: formatTokens(session),
          Cost: formatUsd(session.costUsd),
        }}
      />
    </PageHeader>
  )
}
