import './timeline.css'
import { ZoomOut } from 'lucide-react'
import { type CSSProperties, type PointerEvent, type ReactNode, useMemo, useState } from 'react'
import type { Timed } from '../data/types.ts'
import { useCommand } from '../keys/commands.ts'
import { useSelect, useTrace } from '../trace/context.ts'
import { useChangeSearch } from '../trace/search.ts'
import type { Story } from '../trace/story.ts'
import { formatDuration, formatPercent } from '../ui/format.ts'
import { type Lane, lanesOf, longestSpan, MAX_LANES, spanAt } from './lanes.ts'
import { endOf, type Range, ticksOf, zoomOf } from './range.ts'
import { Track } from './Track.tsx'

interface TimelineProps {
  story: Story
  range: Range
  isZoomed: boolean
  /** In a session it names the turn, and the timeline keeps one height for all turns. */
  title: string | undefined
}

const REACH_PX = 8

export function Timeline({ story, range, isZoomed, title }: TimelineProps): ReactNode {
  const { turn } = story.detail
  const lanes = useMemo(() => (story.detail.turn.durationMs ? lanesOf(story.detail) : []), [story])
  const select = useSelect()
  const change = useChangeSearch()
  const selected = useSelectedTime(story)
  const [drag, setDrag] = useState<{ from: number; to: number }>()

  const zoomTo = (from: number, to: number): void => change({ turn: story.id, zoom: zoomOf(turn, from, to) })
  const zoomOut = (): void => change({ zoom: undefined })
  const margin = (selected?.durationMs || 1) / 4
  useCommand({
    label: isZoomed ? 'Zoom out' : 'Zoom in on the selection',
    keys: 'z',
    enabled: isZoomed || Boolean(selected),
    run: () => (isZoomed || !selected ? zoomOut() : zoomTo(selected.startTime - margin, endOf(selected) + margin)),
  })

  function pointAt({ currentTarget, clientX }: PointerEvent): { time: number; reachMs: number } {
    const { left, width } = currentTarget.getBoundingClientRect()
    const share = Math.min(1, Math.max(0, (clientX - left) / width))
    return { time: range.startTime + share * range.durationMs, reachMs: (REACH_PX / width) * range.durationMs }
  }

  function release(event: PointerEvent, lane: Lane): void {
    const { time, reachMs } = pointAt(event)
    setDrag(undefined)
    if (!drag) return
    const span = spanAt(lane, time, reachMs)
    if (Math.abs(time - drag.from) > reachMs) zoomTo(Math.min(time, drag.from), Math.max(time, drag.from))
    else if (span) select({ turn: story.id, span })
  }

  const band = drag && { startTime: Math.min(drag.from, drag.to), durationMs: Math.abs(drag.to - drag.from) }
  return (
    <section
      className="timeline"
      aria-label="Timeline"
      style={{ '--lanes': title ? MAX_LANES : lanes.length } as CSSProperties}
    >
      <div className="lane ruler">
        <span className="truncate">
          {isZoomed ? (
            <button type="button" className="link" onClick={zoomOut}>
              <ZoomOut size={12} /> Zoom out
            </button>
          ) : (
            (title ?? 'Timeline')
          )}
        </span>
        <span className="ticks" aria-hidden="true">
          {lanes.length > 0 &&
            ticksOf(range, turn.startTime).map(({ label, at }) => (
              <span key={at} style={{ left: `${at * 100}%` }}>
                {label}
              </span>
            ))}
        </span>
        <span
          className="path-key"
          title="Solid bars are the critical path: what the turn was waiting for. Drag to zoom in."
        >
          Critical path
        </span>
      </div>
      {lanes.length === 0 && <p className="muted">No durations were recorded for this turn.</p>}
      <ol aria-label="Where the time went">
        {lanes.map((lane) => (
          <li key={`${lane.kind} ${lane.label}`} className="lane" data-kind={lane.kind}>
            <LaneLabel lane={lane} onChoose={(span) => select({ turn: story.id, span })} />
            <div
              className="lane-track"
              onPointerDown={(event) => {
                if (event.button !== 0) return
                event.currentTarget.setPointerCapture(event.pointerId)
                setDrag({ from: pointAt(event).time, to: pointAt(event).time })
              }}
              onPointerMove={(event) => drag && setDrag({ ...drag, to: pointAt(event).time })}
              onPointerUp={(event) => release(event, lane)}
              onPointerCancel={() => setDrag(undefined)}
            >
              <Track range={range} parts={lane.calls} critical={lane.critical} />
              <Band time={band?.durationMs ? band : selected} range={range} />
            </div>
            <span className="duration">
              {formatDuration(lane.criticalMs)}{' '}
              <span className="lane-share">{formatPercent(Math.min(1, lane.criticalMs / (turn.durationMs || 1)))}</span>
            </span>
          </li>
        ))}
      </ol>
    </section>
  )
}

function useSelectedTime(story: Story): Timed | undefined {
  const { selection } = useTrace()
  if (selection?.story !== story) return undefined
  const { entry, call, span } = selection
  if (entry?.type !== 'loop') return span.startTime > 0 ? (call ?? span) : undefined
  const [{ startTime }] = entry.calls
  return { startTime, durationMs: endOf(entry.calls.at(-1) ?? span) - startTime }
}

function LaneLabel({ lane, onChoose }: { lane: Lane; onChoose(spanId: string): void }): ReactNode {
  const longest = useMemo(() => longestSpan(lane), [lane])
  if (!longest) return <span className="truncate muted">{lane.label}</span>
  return (
    <button
      type="button"
      className="truncate"
      title={`${lane.label}: show the longest`}
      onClick={() => onChoose(longest)}
    >
      {lane.label}
    </button>
  )
}

function Band({ time, range }: { time: Timed | undefined; range: Range }): ReactNode {
  if (!time || endOf(time) < range.startTime || time.startTime > endOf(range)) return null
  const percent = (ms: number): string => `${Math.max(0, (100 * ms) / range.durationMs)}%`
  const [left, right] = [percent(time.startTime - range.startTime), percent(endOf(range) - endOf(time))]
  return <span className="band" style={{ left: `calc(${left} - 2px)`, right: `calc(${right} - 2px)` }} />
}
