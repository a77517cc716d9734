import { Link, useParams } from '@tanstack/react-router'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { TurnDetail } from '../../api/types.ts'
import { useIsAdmin } from '../access/me.tsx'
import { useTurn } from '../data/turns.ts'
import type { Turn } from '../data/types.ts'
import { AddToDataset } from '../evals/AddToDataset.tsx'
import { LiftPrompt } from '../prompt/LiftPrompt.tsx'
import { useTraceSearch } from '../trace/search.ts'
import { type Story, storyOf } from '../trace/story.ts'
import { TracePage } from '../trace/TracePage.tsx'
import { TraceView } from '../trace/TraceView.tsx'
import { TurnFacts } from '../trace/TurnFacts.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Labels } from './Labels.tsx'
import { ReplayLink, ReplayNotice } from './replaying.tsx'
import { Scores } from './Scores.tsx'

export function TurnScreen(): ReactNode {
  const { turnId } = useParams({ from: '/turns/$turnId' })
  const query = useTurn(turnId)
  return (
    <TracePage title={query.data ? titleOf(query.data.turn) : 'Turn'}>
      <Loaded query={query}>{(detail) => <LoadedTurn key={turnId} detail={detail} />}</Loaded>
    </TracePage>
  )
}

function titleOf({ input, name, turnId }: Turn): string {
  return excerpt(input?.trim() || name || turnId, 160)
}

function LoadedTurn({ detail }: { detail: TurnDetail }): ReactNode {
  const { turn, findings, isReplay } = detail
  const { project, sessionId, turnId } = turn
  const { project: chosen, span, item } = useTraceSearch()
  const stories = useMemo((): [Story] => [storyOf(detail)], [detail])
  const turns = useMemo(() => [{ ...turn, findings: findings.length }], [turn, findings])
  const trail = (
    <>
      <Link to="/sessions" search={{ project: chosen }}>
        Sessions
      </Link>
      <ChevronRight size={14} />
      <Link
        to="/sessions/$sessionId"
        params={{ sessionId }}
        search={{ project, turn: turnId, span, item }}
        className="link truncate"
      >
        Session {sessionId !== turnId && <span className="mono">{sessionId}</span>}
      </Link>
      <ChevronRight size={14} />
      <span className="truncate">
        Turn <span className="mono">{turnId}</span>
      </span>
    </>
  )
  const actions = useIsAdmin() && (
    <div className="actions">
      {turn.input !== null && <ReplayLink of={{ turn: turnId }} />}
      {detail.messages.some(({ role }) => role === 'system') && <LiftPrompt turn={turn} />}
      <AddToDataset source={{ turnId }} />
    </div>
  )
  return (
    <>
      <PageHeader title={titleOf(turn)} trail={!isReplay && trail} actions={!isReplay && actions}>
        <TurnFacts
          turn={turn}
          leading={{
            Project: project,
            User: turn.userId,
            Agent: turn.agent,
            Spans: turn.spanCount > 0 ? formatCount(turn.spanCount) : 'Logs only',
          }}
        />
        <Labels labels={detail.labels} />
        <Scores turnId={turnId} />
        {isReplay && <ReplayNotice replayId={turnId} />}
      </PageHeader>
      <TraceView stories={stories} turns={turns} />
    </>
  )
}
