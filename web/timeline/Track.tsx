import './timeline.css'
import { memo, type ReactNode } from 'react'
import type { Timed } from '../data/types.ts'
import { barsOf, type Range, WIDTH } from './range.ts'

interface TrackProps {
  range: Range
  parts: Timed[]
  /** Drawn solid, over the pale parts. */
  critical: Timed[]
}

export const Track = memo(function Track({ range, parts, critical }: TrackProps): ReactNode {
  return (
    <svg className="track" viewBox={`0 0 ${WIDTH} 1`} preserveAspectRatio="none" aria-hidden="true">
      <path className="off-path" d={barsOf(parts, range)} />
      <path className="on-path" d={barsOf(critical, range)} />
    </svg>
  )
})
