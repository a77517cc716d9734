import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { conversationQuery, type Verdicts } from '../data/labelling.ts'
import { StepList } from '../evals/StepList.tsx'
import { usePageSearch } from '../search.ts'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Loaded } from '../ui/states.tsx'
import { KeyButton } from './KeyButton.tsx'
import { Reveal } from './Reveal.tsx'

interface TurnToLabelProps {
  name: string
  turnId: string
  moves: ReactNode
  onSkip: (() => void) | undefined
  onLabel(label: { good: boolean; note: string }, before: Verdicts['label']): void
}

export function TurnToLabel({ name, turnId, moves, onSkip, onLabel }: TurnToLabelProps): ReactNode {
  const { project } = usePageSearch()
  const query = useQuery(conversationQuery(name, turnId))
  const label = query.data?.label ?? null
  const [typed, setTyped] = useState<string>()
  const note = typed ?? label?.note ?? ''
  const field = useRef<HTMLInputElement>(null)
  useEffect(ignoreHeldKeys, [])
  const give = (good: boolean): void => onLabel({ good, note }, label)
  const link = (
    <Link to="/turns/$turnId" params={{ turnId }} search={{ project }} className="link">
      Open its trace
    </Link>
  )
  return (
    <>
      <div className="card labelling-bar">
        <div className="actions">
          <KeyButton label="Pass" keys="p" tone="good" disabled={!query.data} run={() => give(true)} />
          <KeyButton label="Fail" keys="f" tone="high" disabled={!query.data} run={() => give(false)} />
          {onSkip && <KeyButton label={label ? 'Next' : 'Skip'} keys="j" run={onSkip} />}
          <KeyButton label="Note" keys="n" run={() => field.current?.focus()} />
          {moves}
        </div>
        <div className="field">
          <input
            ref={field}
            aria-label="Note"
            placeholder="Why? Aligning learns most from notes. Enter ends the note."
            maxLength={2000}
            value={note}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={({ key, currentTarget, nativeEvent }) => {
              if (nativeEvent.isComposing || (key !== 'Enter' && key !== 'Escape')) return
              currentTarget.blur()
              if (key === 'Enter' && label) give(label.good)
            }}
          />
        </div>
        {query.data && <Reveal verdicts={query.data} />}
      </div>
      <Loaded query={query}>
        {({ system, before, toJudge }) => (
          <Section title="Conversation" actions={link}>
            {(system || before.length > 0) && (
              <div className="labelling-context">
                {system && (
                  <Fold summary="System prompt">
                    <StepList steps={[{ role: 'system', text: system }]} />
                  </Fold>
                )}
                {before.length > 0 && (
                  <Fold
                    summary={`${formatCount(before.length, 'earlier step')}, as context`}
                    startOpen={before.length <= 4}
                  >
                    <StepList steps={before} />
                  </Fold>
                )}
                <h3>To label</h3>
              </div>
            )}
            <StepList steps={toJudge} />
          </Section>
        )}
      </Loaded>
    </>
  )
}

/** A key that is held down would label turns that nobody has read. */
function ignoreHeldKeys(): () => void {
  const ignore = (event: KeyboardEvent): void => {
    const isTyping = event.target instanceof HTMLElement && event.target.matches('input, textarea')
    if (event.repeat && /^Key/.test(event.code) && !isTyping) event.preventDefault()
  }
  window.addEventListener('keydown', ignore, true)
  return () => window.removeEventListener('keydown', ignore, true)
}
