import { Link, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type Evaluator, useScores } from '../data/evaluators.ts'
import { Reason } from '../evaluators/parts.tsx'
import { formatCount } from '../ui/format.ts'
import { Pager } from '../ui/Pager.tsx'
import { Section } from '../ui/Section.tsx'
import { Segmented } from '../ui/Segmented.tsx'
import { Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { TurnLink } from './Disagreements.tsx'
import { type EvaluatorSearch, LISTED } from './search.ts'
import { unitOf } from './words.ts'

const PER_PAGE = 10
const TITLES = { fail: 'Failing', pass: 'Passing', unknown: 'Cannot tell', error: 'Errors' }

export function ScoredTurns({ evaluator: { name, shown, waiting } }: { evaluator: Evaluator }): ReactNode {
  const { project, verdict = 'fail', page = 1 } = useSearch({ from: '/evaluators/$name' })
  const navigate = useNavigate({ from: '/evaluators/$name' })
  const offset = (page - 1) * PER_PAGE
  const query = useScores(name, { project, version: shown.version, verdict, offset, limit: PER_PAGE })
  const go = (change: EvaluatorSearch): Promise<void> =>
    navigate({ search: (old: EvaluatorSearch) => ({ ...old, page: undefined, ...change }), resetScroll: false })
  const unit = unitOf(shown.check)
  const choices = LISTED.map((value) => ({ value, label: TITLES[value] }))
  const filter = <Segmented label="Verdict" choices={choices} value={verdict} onChange={(to) => go({ verdict: to })} />
  return (
    <Section title={`Scored ${unit}s`} actions={filter}>
      {waiting > 0 && (
        <p className="muted">
          This leaves out the {formatCount(waiting, unit)} that you have{' '}
          <Link to="/labelling/$name" params={{ name }} search={{ project }} className="link">
            yet to label
          </Link>
          , whatever the verdict.
        </p>
      )}
      <Loaded query={query}>
        {({ scores, total }) => (
          <>
            {scores.length === 0 ? (
              <p className="muted">None.</p>
            ) : (
              <ol className="rows">
                {scores.map((score) => (
                  <li key={score.turnId}>
                    <div className="row-main">
                      <TurnLink turn={score} />
                      <p>
                        <Reason score={score} />
                      </p>
                    </div>
                    <span className="muted">
                      <Time ms={score.startTime} />
                    </span>
                  </li>
                ))}
              </ol>
            )}
            <Pager
              label="Pages of scores"
              preceding={offset}
              shown={scores.length}
              total={total}
              onPrevious={page > 1 ? () => go({ page: page - 1 }) : undefined}
              onNext={offset + scores.length < total ? () => go({ page: page + 1 }) : undefined}
            />
          </>
        )}
      </Loaded>
    </Section>
  )
}
