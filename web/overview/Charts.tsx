import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { Chart } from '../charts/Chart.tsx'
import { keysOf } from '../charts/period.ts'
import type { Overview } from '../data/overview.ts'
import { usePageSearch } from '../search.ts'
import { Section } from '../ui/Section.tsx'
import { describePeriod } from '../ui/time-range.ts'
import { MEASURES } from './measures.ts'

export function Charts({
  buckets,
  per,
  totals,
  percentilesEstimated,
}: Pick<Overview, 'buckets' | 'per' | 'totals' | 'percentilesEstimated'>): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  return (
    <div className="overview-charts">
      {MEASURES.map(({ title, chart, value, missing, isRate, sessions }) => (
        <Section
          key={title}
          title={title}
          note={`per ${per}${value(totals) !== null && missing?.(totals) ? ' · pale bars are partial' : ''}${title === 'Latency' && percentilesEstimated ? ' · all percentiles are estimates, within 4%' : ''}`}
        >
          {value(totals) === null ? (
            <p className="overview-unknown muted">Not known for any turn of this period.</p>
          ) : (
            <Chart<Overview['buckets'][number]>
              label={`${title} per ${per}`}
              points={buckets}
              x={{ time: ({ startTime }) => startTime }}
              height={150}
              titleOf={describePeriod}
              isShare={isRate}
              isPartial={(bucket) => missing?.(bucket) !== undefined}
              noteOf={(bucket) => missing?.(bucket) && `Leaves out ${missing(bucket)}`}
              onSelect={(bucket) => navigate({ to: '/sessions', search: { project, ...keysOf(bucket), ...sessions } })}
              {...chart}
            />
          )}
        </Section>
      ))}
    </div>
  )
}
