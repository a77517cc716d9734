import { type ReactNode, useMemo } from 'react'
import type { TurnDetail } from '../../api/types.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Track } from '../spans/Track.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { lanesOf, merge } from './lanes.ts'

const MAX_LANES = 6
/** What is shorter than this share of the turn is too small to see. */
const RESOLUTION = 1 / 400

export function TimeSpent({ detail }: { detail: TurnDetail }): ReactNode {
  const leastMs = (detail.turn.durationMs ?? 0) * RESOLUTION
  const lanes = useMemo(() => lanesOf(detail), [detail])
  return (
    <ol className="time-spent" aria-label="Where the time went">
      {lanes
        .filter((lane) => lane.totalMs >= leastMs)
        .slice(0, MAX_LANES)
        .map(({ label, kind, spans, stretches, totalMs }) => (
          <li key={`${kind} ${label} ${spans.length}`} data-kind={kind}>
            <span className="lane-label">
              <span className="kind-dot" />
              {spans[0] ? (
                <SpanLink span={spans[0]} className="truncate" title="Show the longest span">
                  {label}
                </SpanLink>
              ) : (
                <span className="truncate">{label}</span>
              )}
              {spans.length > 1 && <span className="muted">×{formatCount(spans.length)}</span>}
            </span>
            <Track whole={detail.turn} parts={merge(stretches, leastMs)} />
            <span className="duration">{formatDuration(totalMs)}</span>
          </li>
        ))}
    </ol>
  )
}
