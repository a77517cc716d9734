import './session.css'
import { Link, useParams } from '@tanstack/react-router'
import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useSession } from '../data/turns.ts'
import { AddToDataset } from '../evals/AddToDataset.tsx'
import { useTraceSearch } from '../trace/search.ts'
import { TracePage } from '../trace/TracePage.tsx'
import { Facts } from '../ui/Facts.tsx'
import { excerpt, formatCount, formatDuration, formatTokens, formatUsd } from '../ui/format.ts'
import { PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { SessionTurns } from './SessionTurns.tsx'

export function SessionScreen(): ReactNode {
  const params = useParams({ strict: false })
  const sessionId = params.sessionId ?? params._splat ?? ''
  const query = useSession(sessionId, useTraceSearch().project)
  return (
    <TracePage title={query.data ? titleOf(query.data.session) : 'Session'}>
      <Loaded query={query}>
        {({ session, turns }) => (
          <>
            <SessionHeader key={sessionId} session={session} />
            <SessionTurns key={`${session.project} ${sessionId}`} turns={turns} />
          </>
        )}
      </Loaded>
    </TracePage>
  )
}

function titleOf({ input, name, sessionId }: SessionSummary): string {
  return excerpt(input?.trim() || name || sessionId, 160)
}

function SessionHeader({ session }: { session: SessionSummary }): ReactNode {
  const { project } = useTraceSearch()
  return (
    <PageHeader
      title={titleOf(session)}
      actions={
        <ForAdmins>
          <AddToDataset source={{ sessionId: session.sessionId, project: session.project }} />
        </ForAdmins>
      }
      trail={
        <>
          <Link to="/sessions" search={{ project }} activeOptions={{ exact: true }}>
            Sessions
          </Link>
          <ChevronRight size={14} />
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
