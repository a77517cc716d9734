import './trend.css'
import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { formatCount, formatPercent, formatTime } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { chartOf, describeBucket } from './chart.ts'

const percent = (share: number): string => `${share * 100}%`

/** The bars are a list, so a screen reader gets the figures that a pointer gets. */
export function Trend({ trend, issue }: Pick<IssueDetail, 'trend' | 'issue'>): ReactNode {
  const { buckets, bucketMs } = trend
  const { resolvedAt, severity } = issue
  if (buckets.length === 0) return null
  const { from, to, ceiling, across } = chartOf(trend, resolvedAt)
  return (
    <Section title="Rate over time" note={`Share of turns with this issue, per ${describeBucket(bucketMs)}`}>
      <div className="trend" data-tone={severity}>
        <div className="trend-rates" aria-hidden="true">
          <span>{formatPercent(ceiling)}</span>
          <span>{formatPercent(ceiling / 2)}</span>
          <span>0%</span>
        </div>
        <div className="trend-plot">
          <ol>
            {buckets.map(({ startTime, turns, affected }) => {
              const text = `${formatTime(startTime)}: ${formatCount(affected)} of ${formatCount(turns, 'turn')} (${formatPercent(affected / turns)})`
              const place = { left: percent(across(startTime)), width: percent(bucketMs / (to - from)) }
              return (
                <li key={startTime} style={place} title={text} data-clean={affected === 0}>
                  <span className="visually-hidden">{text}</span>
                  <span className="trend-bar" style={{ height: percent(affected / turns / ceiling) }} />
                </li>
              )
            })}
          </ol>
          {resolvedAt !== null && (
            <p
              className="trend-resolved"
              style={{ left: percent(across(resolvedAt)) }}
              data-late={across(resolvedAt) > 0.5}
            >
              <span>Resolved {formatTime(resolvedAt)}</span>
            </p>
          )}
        </div>
        <div className="trend-times" aria-hidden="true">
          <span>{formatTime(from)}</span>
          <span>{formatTime((from + to) / 2)}</span>
          <span>{formatTime(to)}</span>
        </div>
      </div>
    </Section>
  )
}
