import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { Chart } from '../charts/Chart.tsx'
import { keysOf } from '../charts/period.ts'
import { usePageSearch } from '../search.ts'
import { formatCount, formatPercent } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { describePeriod } from '../ui/time-range.ts'

export function Trend({ trend, issue }: Pick<IssueDetail, 'trend' | 'issue'>): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const { resolvedAt, severity, issueId } = issue
  const fix = trend.buckets.find(({ from, to }) => resolvedAt !== null && resolvedAt >= from && resolvedAt < to)
  const label = issue.sampled
    ? `Share with this issue, of the turns that a model read, per ${trend.per}`
    : `Share of turns with this issue, per ${trend.per}`
  return (
    <Section title="Rate over time" note={label}>
      <Chart<IssueDetail['trend']['buckets'][number]>
        label={label}
        kind="bars"
        points={trend.buckets}
        x={{ time: ({ startTime }) => startTime }}
        series={[
          {
            label: 'Affected',
            value: ({ affected, turns }) => (turns > 0 ? affected / turns : null),
            color: `var(--${severity})`,
          },
        ]}
        isShare
        format={formatPercent}
        titleOf={describePeriod}
        noteOf={({ affected, turns }) =>
          `${formatCount(affected)} of ${formatCount(turns, 'turn')}${issue.sampled ? ' read' : ''}`
        }
        marker={fix && { time: fix.startTime, label: 'Resolved' }}
        height={140}
        onSelect={(bucket) => navigate({ to: '/sessions', search: { project, issue: issueId, ...keysOf(bucket) } })}
      />
    </Section>
  )
}
