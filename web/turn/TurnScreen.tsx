import './turn.css'
import { Link, useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useTurn } from '../data/turns.ts'
import type { Turn } from '../data/types.ts'
import { SpanPanel } from '../spans/SpanPanel.tsx'
import { TurnFacts } from '../transcript/TurnFacts.tsx'
import { TurnStory } from '../transcript/TurnStory.tsx'
import { Button } from '../ui/Button.tsx'
import { excerpt } from '../ui/format.ts'
import { Icon } from '../ui/Icon.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { SpanList } from './SpanList.tsx'
import { useTraceSearch } from './search.ts'

export function TurnScreen(): ReactNode {
  const { turnId } = useParams({ from: '/turns/$turnId' })
  const { trace = turnId, span } = useTraceSearch()
  const query = useTurn(turnId)
  return (
    <Page narrow title={`Turn ${turnId}`} panel={span && <SpanPanel traceId={trace} spanId={span} />}>
      <Loaded query={query}>
        {(detail) => (
          <>
            <TurnHeader turn={detail.turn} />
            <section className="card" aria-label="Transcript">
              <TurnStory key={turnId} detail={detail} />
            </section>
            <SpanList key={turnId} detail={detail} />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function TurnHeader({ turn }: { turn: Turn }): ReactNode {
  const { project, sessionId, turnId } = turn
  const chosen = useTraceSearch().project
  return (
    <PageHeader
      title={excerpt(turn.input?.trim() || turn.name || turnId, 100)}
      actions={<Button onClick={() => document.getElementById('spans')?.scrollIntoView()}>Go to spans</Button>}
      trail={
        <>
          <Link to="/sessions" search={{ project: chosen }}>
            Sessions
          </Link>
          <Icon name="chevron" />
          <Link
            to="/sessions/$sessionId"
            params={{ sessionId }}
            search={{ project, turn: turnId }}
            className="link truncate"
          >
            Session <span className="mono">{sessionId}</span>
          </Link>
          <Icon name="chevron" />
          <span>
            Turn{' '}
            <span className="mono" title={turnId}>
              {turnId.slice(0, 8)}
            </span>
          </span>
        </>
      }
    >
      <TurnFacts turn={turn} leading={{ Project: project, User: turn.userId, Agent: turn.agent }} />
    </PageHeader>
  )
}
