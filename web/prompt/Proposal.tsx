import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { ForAdmins, useIsAdmin } from '../access/me.tsx'
import { useResults } from '../data/experiments.ts'
import { OWN_PROJECT } from '../data/projects.ts'
import type { PromptVersion } from '../data/prompts.ts'
import { formatPassRate, formatShift, type Measure, shiftOf } from '../experiment/words.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure, LoadingState } from '../ui/states.tsx'

const MEASURES: [Measure, string][] = [
  ['quality', 'Quality'],
  ['durationMs', 'Time'],
  ['costUsd', 'Cost'],
]

export function Proposal({ proposal }: { proposal: NonNullable<PromptVersion['proposal']> }): ReactNode {
  const { reasoning, model, traceId, dataset, shown, experimentId } = proposal
  const { project } = usePageSearch()
  const trace = useIsAdmin() && traceId && (
    <Link to="/turns/$turnId" params={{ turnId: traceId }} search={{ project: OWN_PROJECT }} className="button">
      What it was shown
    </Link>
  )
  return (
    <Section
      title="The optimiser's proposal"
      note={`Written by ${model} from ${formatCount(shown.length, 'failing case')} of ${dataset}`}
      actions={trace}
    >
      <p className="prompt-text">{reasoning}</p>
      {experimentId ? (
        <ForAdmins>
          <Outcome experimentId={experimentId} project={project} />
        </ForAdmins>
      ) : (
        <p className="muted">It has not been tried.</p>
      )}
    </Section>
  )
}

function Outcome({ experimentId, project }: { experimentId: string; project: string | undefined }): ReactNode {
  const { data, error } = useResults(experimentId)
  if (!data) return error ? <Failure error={error} /> : <LoadingState />
  const {
    experiment,
    variants: [before, after],
  } = data
  const { cases, state, done, total, unaligned } = experiment
  const comparison = after?.comparison
  if (!before || !after || !comparison) return null
  const link = (show: 'fixed' | 'broken'): ReactNode => (
    <Link to="/experiments/$experimentId" params={{ experimentId }} search={{ project, show }} className="link">
      {formatCount(comparison.cases[show].length)} {show}
    </Link>
  )
  return (
    <>
      <h3>
        Against {experiment.variants[0]?.name}, on {formatCount(cases, 'held-out case')} that the model did not see
        {state !== 'done' && ` (${state} at ${done} of ${formatCount(total, 'trial')})`}
      </h3>
      <p>
        {link('fixed')} and {link('broken')}. The pass rate is {formatPassRate(after.summary)}, and was{' '}
        {formatPassRate(before.summary)}.{unaligned.length > 0 && ' This rests on a judge that is not aligned yet.'}
      </p>
      <dl className="prompt-verdicts">
        {MEASURES.map(([measure, title]) => {
          const shift = shiftOf(comparison, measure)
          const [value, interval] = formatShift(shift, measure)
          return (
            <div key={measure}>
              <dt className="muted">{title}</dt>
              <dd>
                <Badge tone={shift.tone}>{shift.verdict}</Badge> {value}
                {interval && <span className="muted"> ({interval})</span>}
              </dd>
            </div>
          )
        })}
      </dl>
      <div className="actions">
        <Link to="/experiments/$experimentId" params={{ experimentId }} search={{ project }} className="button">
          Open the experiment
        </Link>
      </div>
    </>
  )
}
