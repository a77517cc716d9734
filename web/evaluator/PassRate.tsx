import type { ReactNode } from 'react'
import { Chart } from '../charts/Chart.tsx'
import { type Evaluator, useStartScoring } from '../data/evaluators.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, formatPercent } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { describePeriod } from '../ui/time-range.ts'
import { unitOf } from './words.ts'

type Bucket = NonNullable<Evaluator['rates']['trend']>['buckets'][number]

const SAMPLE = { judge: 50, code: 500 }

export function PassRate({ evaluator }: { evaluator: Evaluator }): ReactNode {
  const { name, shown, rates, agreement, model, task } = evaluator
  const { passRate, trend, passed, failed, unknown, errors } = rates
  const { project } = usePageSearch()
  const scoring = useStartScoring(name)
  const unit = unitOf(shown.check)
  const count = SAMPLE[agreement ? 'judge' : 'code']
  const button = (
    <Button
      forAdmins
      disabled={scoring.isPending || task?.state === 'running' || (agreement !== null && model === null)}
      title={agreement ? `Sends them to ${model ?? "the judge's model"}, from the daily budget` : undefined}
      onClick={() => scoring.mutate({ turns: 'sample', count, project, version: shown.version })}
    >
      Score {formatCount(count, `stored ${unit}`)}
    </Button>
  )
  const label = `Of ${unit}s picked by chance${trend ? `, per ${trend.per}` : ''}`
  const isOpinion = agreement && agreement.standing !== 'aligned'
  return (
    <Section title="Pass rate" note={label} actions={button}>
      <Failure error={scoring.error} />
      {!trend ? (
        <p className="muted">
          This version has scored no sample yet. Score some stored {unit}s, or switch on live scoring.
        </p>
      ) : (
        <Facts
          facts={{
            [isOpinion ? "Passed, in the judge's opinion" : 'Passed']:
              passRate && `${formatPercent(passRate.value)} of ${formatCount(passed + failed)}`,
            '95% interval': passRate && `${formatPercent(passRate.low)} to ${formatPercent(passRate.high)}`,
            'Cannot tell': unknown || null,
            Errors: errors || null,
          }}
        />
      )}
      {trend && passRate && (
        <Chart<Bucket>
          label={`Pass rate per ${trend.per}`}
          kind="bars"
          points={trend.buckets}
          x={{ time: ({ startTime }) => startTime }}
          series={[{ label: 'Passed', value: (one) => one.passed / (one.passed + one.failed), color: 'var(--good)' }]}
          isShare
          format={formatPercent}
          titleOf={describePeriod}
          noteOf={(one) => `${formatCount(one.passed)} of ${formatCount(one.passed + one.failed, unit)}`}
          height={140}
        />
      )}
    </Section>
  )
}
