import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Agreement, Score } from '../data/evaluators.ts'
import { Reason, ScoreBadge, verdictOf } from '../evaluators/parts.tsx'
import { usePageSearch } from '../search.ts'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'

export function Disagreements({ name, disagreements }: { name: string } & Pick<Agreement, 'disagreements'>): ReactNode {
  const { project } = usePageSearch()
  if (disagreements.length === 0) return null
  return (
    <Section title="Disagreements" note={formatCount(disagreements.length)}>
      <CappedList items={disagreements} step={5} className="rows">
        {({ turnId, input, labels, score }) => (
          <li key={turnId}>
            <div className="row-main">
              <TurnLink turn={{ turnId, input }} />
              {labels.map((label) => (
                <p key={label.author} className="evaluator-line">
                  <ScoreBadge by={excerpt(label.author, 30)} verdict={verdictOf(label)} /> <bdi>{label.note}</bdi>
                </p>
              ))}
              <p className="evaluator-line">
                <ScoreBadge by="Judge" verdict={score.verdict} /> <Reason score={score} />
              </p>
            </div>
            <Link to="/labelling/$name" params={{ name }} search={{ project, turn: turnId }} className="button">
              Relabel
            </Link>
          </li>
        )}
      </CappedList>
    </Section>
  )
}

export function TurnLink({ turn }: { turn: Pick<Score, 'turnId'> & { input: string | null } }): ReactNode {
  const { project } = usePageSearch()
  const { turnId, input } = turn
  return (
    <Link to="/turns/$turnId" params={{ turnId }} search={{ project }} className="link evaluator-turn">
      <bdi>{excerpt(input?.trim() || turnId, 140)}</bdi>
    </Link>
  )
}
