import { Link } from '@tanstack/react-router'
import { type ReactNode, useEffect } from 'react'
import { useSessionTurn } from '../data/turns.ts'
import type { SessionTurn } from '../data/types.ts'
import { TurnFacts } from '../transcript/TurnFacts.tsx'
import { TurnStory } from '../transcript/TurnStory.tsx'
import { formatCount } from '../ui/format.ts'
import { Loaded } from '../ui/states.tsx'

interface TurnCardProps {
  turn: SessionTurn
  number: number
  /** Told whether the card is on the page with its turn loaded, or failed. */
  onSettled(turnId: string, settled: boolean): void
}

export function TurnCard({ turn, number, onSettled }: TurnCardProps): ReactNode {
  const { turnId, project } = turn
  const query = useSessionTurn(turn)
  useEffect(() => {
    onSettled(turnId, !query.isPending)
    return () => onSettled(turnId, false)
  }, [onSettled, turnId, query.isPending])

  return (
    <article id={`turn-${turnId}`} className="card turn-card" aria-label={`Turn ${number}`}>
      <header>
        <h2>Turn {number}</h2>
        <TurnFacts turn={turn} />
        <Link to="/turns/$turnId" params={{ turnId }} search={{ project }} className="link">
          {formatCount(turn.spanCount, 'span')}
        </Link>
      </header>
      <Loaded query={query}>{(detail) => <TurnStory detail={detail} />}</Loaded>
    </article>
  )
}

export function scrollToTurn(turnId: string): void {
  document.getElementById(`turn-${turnId}`)?.scrollIntoView()
}
