import type { ReactNode } from 'react'
import { type Round, useDrawRound } from '../data/labelling.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { EmptyState, Failure } from '../ui/states.tsx'
import { KeyButton } from './KeyButton.tsx'

interface BetweenRoundsProps extends Round {
  name: string
  moves: ReactNode
  onDrawn(): void
}

export function BetweenRounds({ name, turns, moves, onDrawn }: BetweenRoundsProps): ReactNode {
  const { project } = usePageSearch()
  const draw = useDrawRound(name)
  const labelled = turns.filter(({ label }) => label).length
  const isDry = draw.variables && draw.data?.turns.length === 0
  const title = turns.length > 0 ? `You labelled ${labelled} of ${turns.length}` : 'Say what passes, and what fails'
  const start = (body: { project: string | undefined } | null): void => {
    if (!draw.isPending) draw.mutate(body, { onSuccess: onDrawn })
  }
  return (
    <div className="card">
      <EmptyState title={isDry ? 'Nothing is left to label' : title}>
        <p>
          {isDry
            ? `Every recent turn of ${project ?? 'your projects'} has a label, or none has arrived yet.`
            : "A round has up to 20, with likely failures mixed in at random. The judge's verdict shows once you have given yours."}
        </p>
        <Failure error={draw.error} />
        <div className="actions labelling-start">
          <KeyButton
            label={turns.length > 0 ? 'Next round' : 'Start a round'}
            keys="enter"
            tone="accent"
            run={() => start({ project })}
          />
          {turns.length > 0 && moves}
          {labelled < turns.length && <Button onClick={() => start(null)}>End the round</Button>}
        </div>
      </EmptyState>
    </div>
  )
}
