import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { SessionTurn } from '../data/types.ts'
import { usePageSearch } from '../search.ts'
import { SeverityIcon } from '../ui/Badge.tsx'
import { scrollToTurn } from './TurnCard.tsx'

export function FlaggedTurns({ turns }: { turns: SessionTurn[] }): ReactNode {
  const { project } = usePageSearch()
  const flagged = [...turns.entries()].filter(([, turn]) => turn.findings > 0)
  if (flagged.length === 0) return <p className="flagged-turns muted">No turn is flagged</p>
  return (
    <nav className="flagged-turns" aria-label="Flagged turns">
      <span className="muted">Flagged</span>
      {flagged.map(([index, { turnId, severity }]) => (
        <Link
          key={turnId}
          to="."
          search={{ project, turn: turnId }}
          resetScroll={false}
          className="button"
          data-tone={severity}
          onClick={() => scrollToTurn(turnId)}
        >
          Turn {index + 1}
          {severity && <SeverityIcon severity={severity} />}
        </Link>
      ))}
    </nav>
  )
}
