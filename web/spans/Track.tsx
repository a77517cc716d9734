import './track.css'
import type { ReactNode } from 'react'
import type { Timed } from '../data/types.ts'

/** Draws where parts of a turn lie in the whole of it. */
export function Track({ whole, parts }: { whole: Timed; parts: Timed[] }): ReactNode {
  const percent = (ms: number): string => `${Math.min(100, Math.max(0, (100 * ms) / (whole.durationMs || 1)))}%`
  return (
    <span className="track" aria-hidden="true">
      {parts
        .filter((part) => part.startTime > 0)
        .map(({ startTime, durationMs }) => (
          <span
            key={startTime}
            style={{
              left: `min(${percent(startTime - whole.startTime)}, 100% - 2px)`,
              width: percent(durationMs ?? 0),
            }}
          />
        ))}
    </span>
  )
}
