import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useCallback, useEffect, useState } from 'react'
import type { SessionTurn } from '../data/types.ts'
import { useTraceSearch } from '../turn/search.ts'
import { Pager } from '../ui/Pager.tsx'
import { FlaggedTurns } from './FlaggedTurns.tsx'
import { scrollToTurn, TurnCard } from './TurnCard.tsx'

/** Each turn on a page is a request. */
const PAGE_SIZE = 10

/** Shows the page that holds the turn in the URL, and scrolls to that turn. */
export function SessionTurns({ turns }: { turns: SessionTurn[] }): ReactNode {
  const { project, turn: wanted } = useTraceSearch()
  const navigate = useNavigate()
  const wantedIndex = Math.max(
    0,
    turns.findIndex((turn) => turn.turnId === wanted),
  )
  const first = wantedIndex - (wantedIndex % PAGE_SIZE)
  const shown = turns.slice(first, first + PAGE_SIZE)

  // Until the turns have loaded they lack their height, and scrolling would miss.
  const [settled, setSettled] = useState<Record<string, boolean>>({})
  const onSettled = useCallback((turnId: string, is: boolean) => setSettled((all) => ({ ...all, [turnId]: is })), [])
  const [reached, setReached] = useState<string>()
  const ready = shown.every((turn) => settled[turn.turnId])
  useEffect(() => {
    if (!ready || reached === wanted) return
    if (wanted) scrollToTurn(wanted)
    setReached(wanted)
  }, [ready, reached, wanted])

  const openPage = (page: number): Promise<void> =>
    navigate({ to: '.', search: { project, turn: turns[(page - 1) * PAGE_SIZE]?.turnId }, resetScroll: false })

  return (
    <>
      {turns.length > 1 && (
        <div className="turn-bar">
          <FlaggedTurns turns={turns} />
          <Pager
            label="Pages of turns"
            page={first / PAGE_SIZE + 1}
            pageSize={PAGE_SIZE}
            total={turns.length}
            onChange={openPage}
          />
        </div>
      )}
      {shown.map((turn, index) => (
        <TurnCard key={turn.turnId} turn={turn} number={first + index + 1} onSettled={onSettled} />
      ))}
    </>
  )
}
