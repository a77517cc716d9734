import './labelling.css'
import { useQueryClient } from '@tanstack/react-query'
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router'
import { type ReactNode, useEffect, useState } from 'react'
import { type Evaluator, useEvaluator } from '../data/evaluators.ts'
import { conversationQuery, type Round, useRound, useSetLabel, type Verdicts } from '../data/labelling.ts'
import { Definition, StandingBadge } from '../evaluators/parts.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { BetweenRounds } from './BetweenRounds.tsx'
import { KeyButton } from './KeyButton.tsx'
import { Reveal } from './Reveal.tsx'
import { END } from './search.ts'
import { TurnToLabel } from './TurnToLabel.tsx'

export function LabellingScreen(): ReactNode {
  const { name } = useParams({ from: '/labelling/$name' })
  const { project } = useSearch({ from: '/labelling/$name' })
  const round = useRound(name)
  return (
    <Page title={`Label for ${name}`}>
      <Loaded query={useEvaluator(name, { project })}>
        {(evaluator) => (
          <Loaded query={round}>{({ turns }) => <Desk key={name} evaluator={evaluator} turns={turns} />}</Loaded>
        )}
      </Loaded>
    </Page>
  )
}

/** A label that was given here, with what it replaced. */
interface Given {
  turnId: string
  before: Verdicts['label']
  after: Verdicts
}

function Desk({ evaluator, turns }: { evaluator: Evaluator } & Round): ReactNode {
  const { name, shown, agreement } = evaluator
  const { project, turn: wanted } = useSearch({ from: '/labelling/$name' })
  const navigate = useNavigate({ from: '/labelling/$name' })
  const client = useQueryClient()
  const setLabel = useSetLabel(name)
  const [given, setGiven] = useState<Given[]>([])
  const last = given.at(-1)

  const turnId = wanted ?? turns.find(({ label }) => !label)?.turnId ?? END
  const place = turnId === END ? turns.length : turns.findIndex((one) => one.turnId === turnId)
  const isInRound = place >= 0
  const next = isInRound ? (turns[place + 1]?.turnId ?? END) : undefined
  const previous = turns[place - 1]?.turnId
  const go = (to: string | undefined): Promise<void> => navigate({ search: { project, turn: to }, replace: true })
  useEffect(() => {
    if (next && next !== END) client.prefetchQuery(conversationQuery(name, next))
  }, [client, name, next])

  function undo(): void {
    if (!last || setLabel.isPending) return
    const label = last.before && { good: last.before.good, note: last.before.note ?? undefined }
    go(last.turnId)
    setLabel.mutate({ turnId: last.turnId, label }, { onSuccess: () => setGiven(given.slice(0, -1)) })
  }
  const moves = (
    <>
      {isInRound && <KeyButton label="Back" keys="k" disabled={!previous} run={() => go(previous)} />}
      <KeyButton label="Undo" keys="u" disabled={!last} run={undo} />
    </>
  )

  const labelled = turns.filter(({ label }) => label).length
  const progress = isInRound && turnId !== END && (
    <div className="actions muted">
      <span>
        {place + 1} of {turns.length}
      </span>
      <progress value={labelled} max={turns.length} aria-label="Labelled in this round" />
    </div>
  )
  return (
    <>
      <PageHeader
        title={`Label for ${name}`}
        trail={<Trail to="/evaluators" list="Evaluators" item={name} />}
        actions={progress}
      />
      <div className="labelling">
        <div className="labelling-main">
          <Failure error={setLabel.error} />
          {turnId === END ? (
            <BetweenRounds
              name={name}
              turns={turns}
              moves={moves}
              onDrawn={() => {
                setGiven([])
                go(undefined)
              }}
            />
          ) : (
            <TurnToLabel
              key={turnId}
              name={name}
              turnId={turnId}
              moves={moves}
              onSkip={isInRound ? () => go(next) : undefined}
              onLabel={(label, before) => {
                if (setLabel.isPending) return
                // Pinned, or it would move on by itself once it has a label.
                go(turnId)
                setLabel.mutate(
                  { turnId, label },
                  {
                    onSuccess(after) {
                      setGiven([...given, { turnId, before, after }])
                      if (isInRound) go(next)
                    },
                  },
                )
              }}
            />
          )}
        </div>
        <aside className="labelling-side" aria-label="The judge">
          <Section title="Rubric">
            <Definition version={shown} />
          </Section>
          <div role="status">
            {last && last.turnId !== turnId && (
              <Section title="Your last label">
                <Reveal verdicts={last.after} />
              </Section>
            )}
          </div>
          {agreement && (
            <p className="evaluator-line muted">
              <StandingBadge standing={agreement.standing} /> {agreement.summary}{' '}
              <Link to="/evaluators/$name" params={{ name }} search={{ project }} className="link">
                See the agreement
              </Link>
            </p>
          )}
        </aside>
      </div>
    </>
  )
}
