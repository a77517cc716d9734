import type { ReactNode } from 'react'
import type { Verdicts } from '../data/labelling.ts'
import { Reason, ScoreBadge, verdictOf } from '../evaluators/parts.tsx'

export function Reveal({ verdicts: { label, score } }: { verdicts: Verdicts }): ReactNode {
  if (!label) return null
  return (
    <p className="evaluator-line">
      <ScoreBadge by="You" verdict={verdictOf(label)} />{' '}
      {score ? (
        <>
          <ScoreBadge by="Judge" verdict={score.verdict} /> <Reason score={score} />
        </>
      ) : (
        <span className="muted">The judge has not scored it yet.</span>
      )}
    </p>
  )
}
