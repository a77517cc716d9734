import './chart.css'
import { type ReactNode, useState } from 'react'
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceLine, XAxis, YAxis } from 'recharts'
import { UNKNOWN } from '../ui/format.ts'
import { type Across, type Axis, axisOf } from './axis.ts'
import { Cursor, type Reading } from './Cursor.tsx'
import { Column, LoneDot } from './marks.tsx'
import { reachOf, ticksFor } from './scale.ts'
import { atLeast, colorOf, formatCompact, formatNumber, formatShareTick, knownValue, type Series } from './series.ts'

export interface ChartProps<Point> {
  /** Its accessible name. */
  label: string
  kind: 'bars' | 'stacked' | 'lines'
  points: Point[]
  x: Across<Point>
  /** Their labels must differ. More than one get a legend. */
  series: Series<Point>[]
  /** For a value in the tooltip, and on the axis unless `formatTick` is given. */
  format?(value: number): string
  formatTick?(value: number): string
  /** The tooltip's heading, if not the point's time or category; and a line under its values. */
  titleOf?(point: Point): string
  noteOf?(point: Point): string | undefined
  /** Its values are lower bounds: its bars are pale, and the tooltip says so. */
  isPartial?(point: Point): boolean
  /** The values are shares from 0 to 1, which the axis shows in percent. */
  isShare?: boolean
  /** A labelled line across a time axis. */
  marker?: { time: number; label: string } | undefined
  height?: number
  /** By a click, a tap, or the arrow keys and Enter. */
  onSelect?(point: Point): void
}

const BAR_SHARE = 0.76
const TEXT = { fill: 'var(--muted)', fontSize: 11 }
const AXIS = { axisLine: false, tickLine: false, tick: TEXT } as const

/** Recharts is large: import this only from screens that load lazily. */
export function Chart<Point>(props: ChartProps<Point>): ReactNode {
  const { label, kind, series, format = formatNumber, marker, height = 180 } = props
  const [frame, setFrame] = useState<HTMLElement | null>(null)
  const axis = axisOf(props.points, props.x)
  const rows = axis.places.map(({ at, point }) => ({
    at,
    isPartial: props.isPartial?.(point),
    values: series.map((one) => knownValue(one, point)),
  }))
  const known = rows.map(({ values }) => values.filter((value) => value !== null))
  const ticks = ticksFor(kind === 'stacked' ? known.flatMap(reachOf) : known.flat(), {
    isWhole: !props.isShare && known.flat().every(Number.isInteger),
  })
  const formatTick = props.isShare ? formatShareTick : (props.formatTick ?? props.format ?? formatCompact)
  const barSize = `${(100 * BAR_SHARE * axis.slot) / (kind === 'bars' ? series.length : 1)}%`

  // A marker's label runs towards the middle, or the edge would cut it off.
  const middle = (axis.domain[0] + axis.domain[1]) / 2

  const read = ({ point, title }: Axis<Point>['places'][number]): Reading => ({
    title: props.titleOf?.(point) ?? title,
    rows: series.map((one, index) => {
      const value = knownValue(one, point)
      return {
        label: one.label,
        color: colorOf(one, index),
        text: value === null ? UNKNOWN : atLeast(format(value), props.isPartial?.(point) ?? false),
      }
    }),
    note: props.noteOf?.(point),
  })

  return (
    <figure className="chart">
      <div ref={setFrame} className="chart-frame">
        <div aria-hidden="true" inert>
          <ComposedChart
            responsive
            width="100%"
            height={height}
            data={rows}
            margin={{ top: marker ? 20 : 8, right: 4, bottom: 0, left: 2 }}
            barGap={0}
            barSize={barSize}
            stackOffset="sign"
            accessibilityLayer={false}
          >
            <CartesianGrid vertical={false} />
            <XAxis
              {...AXIS}
              type="number"
              dataKey="at"
              domain={axis.domain}
              ticks={axis.ticks}
              tickFormatter={axis.formatTick}
              interval="equidistantPreserveStart"
              minTickGap={'time' in props.x ? 28 : 8}
              height={22}
            />
            <YAxis
              {...AXIS}
              width="auto"
              domain={[Math.min(...ticks), Math.max(...ticks)]}
              ticks={ticks}
              interval={0}
              tickFormatter={(value: number) => formatTick(value)}
            />
            {series.map((one, index) => {
              const color = colorOf(one, index)
              const shared = { dataKey: `values[${index}]`, isAnimationActive: false }
              if (kind !== 'lines') {
                const stackId = kind === 'stacked' ? 'all' : undefined
                return <Bar key={one.label} {...shared} fill={color} stackId={stackId} shape={Column} />
              }
              return <Line key={one.label} {...shared} stroke={color} strokeWidth={1.5} dot={LoneDot} />
            })}
            {marker && (
              <ReferenceLine
                x={marker.time}
                className="chart-marker"
                label={{
                  value: marker.label,
                  position: 'top',
                  textAnchor: marker.time > middle ? 'end' : 'start',
                  ...TEXT,
                }}
              />
            )}
            {frame && <Cursor label={label} axis={axis} frame={frame} read={read} onSelect={props.onSelect} />}
          </ComposedChart>
        </div>
      </div>
      {series.length > 1 && (
        <figcaption className="chart-legend">
          {series.map((one, index) => (
            <span key={one.label}>
              <span className="chart-swatch" style={{ background: colorOf(one, index) }} />
              <bdi className="truncate">{one.label}</bdi>
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  )
}
