import { type ReactNode, useState } from 'react'
import type { Experiment } from '../../api/types.ts'
import { type CaseRow, type Trial, useCaseTrials } from '../data/experiments.ts'
import { ReplayView } from '../evals/ReplayView.tsx'
import { StepList } from '../evals/StepList.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { Loaded } from '../ui/states.tsx'
import { OUTCOME_TONES } from './words.ts'

interface CaseDetailProps {
  experiment: Experiment
  row: CaseRow
  /** Of the variant beside the baseline. 0 where there is no other. */
  place: number
}

export function CaseDetail({ experiment, row, place }: CaseDetailProps): ReactNode {
  const query = useCaseTrials(experiment.experimentId, row)
  return (
    <div aria-busy={query.isPlaceholderData}>
      <Loaded query={query}>
        {({ case: { id, history, input }, variants }) => (
          <div key={id} className="trial-case">
            {history.length > 0 && (
              <Fold summary={<span className="muted">{formatCount(history.length, 'earlier step')}</span>}>
                <StepList steps={history} />
              </Fold>
            )}
            <StepList steps={[{ role: 'user', text: input }]} />
            <div className="trial-sides">
              {[...new Set([0, place])].map((side) => (
                <Side key={side} name={experiment.variants[side]?.name ?? ''} repeats={variants[side] ?? []} />
              ))}
            </div>
          </div>
        )}
      </Loaded>
    </div>
  )
}

/** It opens on the first repeat that did not pass. */
function Side({ name, repeats }: { name: string; repeats: Trial[] }): ReactNode {
  const [chosen, setChosen] = useState<number>()
  const at =
    chosen ??
    Math.max(
      0,
      repeats.findIndex(({ outcome }) => outcome !== 'pass'),
    )
  const trial = repeats[at]
  return (
    <section className="trial-side" aria-label={name}>
      <header>
        <strong className="truncate">
          <bdi>{name}</bdi>
        </strong>
        {trial && <Badge tone={OUTCOME_TONES[trial.outcome]}>{trial.outcome}</Badge>}
        {repeats.length > 1 && (
          <Segmented
            label="Repeat"
            value={at}
            onChange={setChosen}
            choices={repeats.map(({ outcome }, value) => ({
              value,
              title: `Repeat ${value + 1}: ${outcome}`,
              label: (
                <>
                  <span className="trial-dot" data-tone={OUTCOME_TONES[outcome]} role="img" aria-label={outcome} />
                  {value + 1}
                </>
              ),
            }))}
          />
        )}
      </header>
      {trial ? (
        <>
          <ul className="trial-checks" aria-label="Checks">
            {trial.checks.map(({ label, verdict, detail }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two checks can have one label, and they never move
              <li key={index}>
                <Badge tone={OUTCOME_TONES[verdict]}>{verdict}</Badge>
                <p>
                  <bdi>{label}</bdi> <bdi className="muted">{detail}</bdi>
                </p>
              </li>
            ))}
          </ul>
          <div key={at}>
            <ReplayView replay={trial.replay} />
          </div>
        </>
      ) : (
        <p className="muted">Not run yet.</p>
      )}
    </section>
  )
}
