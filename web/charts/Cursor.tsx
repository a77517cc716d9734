import { type KeyboardEvent, type MouseEvent, type ReactNode, useState } from 'react'
import { createPortal } from 'react-dom'
import { usePlotArea } from 'recharts'
import type { Axis } from './axis.ts'

export interface Reading {
  title: string
  rows: { label: string; color: string; text: string }[]
  note: string | undefined
}

interface CursorProps<Point> {
  label: string
  axis: Axis<Point>
  /** The element that the chart fills. */
  frame: HTMLElement
  read(place: Axis<Point>['places'][number]): Reading
  onSelect: ((point: Point) => void) | undefined
}

/**
 * Lies over the plot, and gives pointer, finger, keys and screen reader one current point.
 * Recharts' own layer cannot select by key, and on a tap reports the point that was touched before.
 */
export function Cursor<Point>({ label, axis, frame, read, onSelect }: CursorProps<Point>): ReactNode {
  const area = usePlotArea()
  const [current, setCurrent] = useState<number | null>(null)
  const last = axis.places.length - 1
  const index = Math.min(current ?? last, last)
  const place = axis.places[index]
  if (!area || !place) return null

  const [from, to] = axis.domain
  const indexAt = ({ clientX, currentTarget }: MouseEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect()
    const wanted = from + ((clientX - left) / width) * (to - from)
    const distances = axis.places.map(({ at }) => Math.abs(at - wanted))
    return distances.indexOf(distances.reduce((a, b) => Math.min(a, b)))
  }
  const select = (chosen: number): void => {
    setCurrent(chosen)
    const { point } = axis.places[chosen] ?? place
    onSelect?.(point)
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.metaKey || event.ctrlKey) return
    const moves = { ArrowLeft: index - 1, ArrowDown: index - 1, ArrowRight: index + 1, ArrowUp: index + 1 }
    const next = { ...moves, Home: 0, End: last }[event.key]
    if (next !== undefined) setCurrent(Math.max(0, Math.min(next, last)))
    else if (event.key === 'Enter') select(index)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  const reading = read(place)
  const share = (place.at - from) / (to - from)
  return createPortal(
    <div
      className="chart-cursor"
      style={{ left: area.x, top: area.y, width: area.width, height: area.height }}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={index}
      aria-valuetext={spoken(reading)}
      data-selects={Boolean(onSelect)}
      onPointerMove={(event) => setCurrent(indexAt(event))}
      onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setCurrent(null)}
      onClick={(event) => select(indexAt(event))}
      onFocus={({ target }) => target.matches(':focus-visible') && setCurrent(index)}
      onBlur={() => setCurrent(null)}
      onKeyDown={onKeyDown}
    >
      {current !== null && (
        <>
          <span className="chart-band" style={{ left: `${share * 100}%`, width: `${axis.slot * 100}%` }} />
          <Tooltip reading={reading} share={share} />
        </>
      )}
    </div>,
    frame,
  )
}

function spoken({ title, rows, note }: Reading): string {
  return `${title}: ${rows.map(({ label, text }) => `${label} ${text}`).join(', ')}${note ? `. ${note}` : ''}`
}

/** It takes the wider side of the point, and never leaves the plot. */
function Tooltip({ reading: { title, rows, note }, share }: { reading: Reading; share: number }): ReactNode {
  return (
    <div className="chart-tooltip-track" data-late={share > 0.5}>
      <span style={{ flexBasis: `calc(${Math.min(share, 1 - share) * 100}% + 14px)` }} />
      <div className="chart-tooltip">
        <strong>
          <bdi>{title}</bdi>
        </strong>
        {rows.map(({ label, color, text }) => (
          <div key={label}>
            <span className="chart-swatch" style={{ background: color }} />
            <bdi className="truncate muted">{label}</bdi>
            {text}
          </div>
        ))}
        {note && <p className="muted">{note}</p>}
      </div>
    </div>
  )
}
