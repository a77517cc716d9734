import './labels.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useTurnScores } from '../data/evaluators.ts'
import { Reason, ScoreBadge } from '../evaluators/parts.tsx'
import { usePageSearch } from '../search.ts'

/** What evaluators made of a turn. */
export function Scores({ turnId }: { turnId: string }): ReactNode {
  const { project } = usePageSearch()
  const { scores = [], withheld = [] } = useTurnScores(turnId).data ?? {}
  if (scores.length + withheld.length === 0) return null
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long reasons scroll, also by keyboard
    <ul className="labels" aria-label="Scores" tabIndex={0}>
      {scores.map((score) => (
        <li key={score.evaluator}>
          <Link to="/evaluators/$name" params={{ name: score.evaluator }} search={{ project }}>
            <ScoreBadge by={score.evaluator} verdict={score.verdict} />
          </Link>{' '}
          <Reason score={score} />
        </li>
      ))}
      {withheld.map((name) => (
        <li key={name}>
          <p className="muted">
            Any verdict of {name} is hidden until you{' '}
            <Link to="/labelling/$name" params={{ name }} search={{ project, turn: turnId }} className="link">
              label this turn
            </Link>
            .
          </p>
        </li>
      ))}
    </ul>
  )
}
