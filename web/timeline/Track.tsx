import './timeline.css'
import { memo, type ReactNode } from 'react'
import type { Timed } from '../data/types.ts'
import { barsOf, WIDTH } from './bars.ts'
import type { Range } from './range.ts'

interface TrackProps {
  range: Range
  parts: (Timed & { failed?: boolean | null })[]
  /** Drawn solid, over the pale parts. */
  critical: Timed[]
}

export const Track = memo(function Track({ range, parts, critical }: TrackProps): ReactNode {
  return (
    <svg className="track" viewBox={`0 0 ${WIDTH} 1`} preserveAspectRatio="none" aria-hidden="true">
      <path className="off-path" d={barsOf(parts, range)} />
      <path className="on-path" d={barsOf(critical, range)} />
      <path
        className="failed"
        d={barsOf(
          parts.filter((part) => part.failed),
          range,
        )}
      />
    </svg>
  )
})
