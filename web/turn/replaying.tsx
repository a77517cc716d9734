import { Link, useNavigate } from '@tanstack/react-router'
import { RotateCcw } from 'lucide-react'
import type { ReactNode } from 'react'
import { useReplayList } from '../data/replays.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'

export function ReplayLink({ of }: { of: { turn: string } | { dataset: string; case: string } }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const page = { to: '/replays/new', search: { project, ...of } } as const
  useCommand({ label: `Replay this ${'turn' in of ? 'turn' : 'case'}`, keys: 'r', run: () => navigate(page) })
  return (
    <Link {...page} className="button">
      <RotateCcw size={14} />
      Replay
    </Link>
  )
}

/** An experiment's replays have no page of their own. */
export function ReplayNotice({ replayId }: { replayId: string }): ReactNode {
  const { project } = usePageSearch()
  const hasPage = useReplayList().data?.replays.some((one) => one.replayId === replayId)
  return (
    <p className="notice" data-tone="accent">
      <strong>This is a replay.</strong> It is in no session, issue, figure or query.{' '}
      {hasPage && (
        <Link to="/replays/$replayId" params={{ replayId }} search={{ project }} className="link">
          See it beside the recorded turn
        </Link>
      )}
    </p>
  )
}
