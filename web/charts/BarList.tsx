import './bar-list.css'
import type { ReactNode } from 'react'
import { UNKNOWN } from '../ui/format.ts'
import { formatNumber } from './series.ts'

interface BarListProps {
  /** None may be negative. */
  bars: { label: string; value: number | null }[]
}

/** Bars that lie down, for a place so narrow that an axis would leave out most of their names. */
export function BarList({ bars }: BarListProps): ReactNode {
  const largest = Math.max(...bars.map(({ value }) => value ?? 0)) || 1
  return (
    <figure>
      <dl className="bar-list">
        {bars.map(({ label, value }) => (
          <div key={label}>
            <dt className="truncate" title={label}>
              <bdi>{label}</bdi>
            </dt>
            <dd>
              <span>{value ? <span style={{ width: `${(100 * value) / largest}%` }} /> : null}</span>
              {value === null ? UNKNOWN : formatNumber(value)}
            </dd>
          </div>
        ))}
      </dl>
    </figure>
  )
}
