import '../charts/chart.css'
import type { ReactNode } from 'react'
import { CartesianGrid, ErrorBar, ReferenceLine, Scatter, ScatterChart, XAxis, YAxis } from 'recharts'
import type { Results } from '../../api/types.ts'
import { ticksFor } from '../charts/scale.ts'
import { colorOf } from '../charts/series.ts'
import { Section } from '../ui/Section.tsx'
import { type Shift, shiftOf, signed } from './words.ts'

const TEXT = { fill: 'var(--muted)', fontSize: 11 }
const AXIS = { type: 'number', axisLine: false, tickLine: false, tick: TEXT } as const
/** Variants differ by shape as well as by colour. */
const SHAPES = [
  ['circle', '●'],
  ['square', '■'],
  ['triangle', '▲'],
  ['diamond', '◆'],
  ['star', '★'],
  ['cross', '✚'],
] as const
const AT_ORIGIN = { value: 0, interval: null }
/** Each axis reaches this far both ways, so that a trifle does not fill the plot. */
const LEAST_REACH = 0.1

type Placed = Pick<Shift, 'value' | 'interval'>

/** Both axes are changes from the baseline, since only those are paired. The table above has the same figures. */
export function Plot({ results: { experiment, variants } }: { results: Results }): ReactNode {
  const all = variants.map(({ comparison }, place) => ({
    name: experiment.variants[place]?.name ?? '',
    color: place === 0 ? 'var(--muted)' : colorOf({}, place - 1),
    shape: SHAPES[place] ?? SHAPES[0],
    time: comparison ? shiftOf(comparison, 'durationMs') : AT_ORIGIN,
    quality: comparison ? shiftOf(comparison, 'quality') : AT_ORIGIN,
  }))
  const points = all.filter(({ time, quality }) => time.value !== null && quality.value !== null)
  if (points.length < 2) return null
  const lacksBars = points.slice(1).some(({ time, quality }) => !time.interval || !quality.interval)
  return (
    <Section
      title="Speed against quality"
      note={`Up is better and left is faster. What one is worth of the other is yours to decide. ${lacksBars ? 'A point with no bar has too few cases for an interval.' : 'Bars are 95% intervals.'}`}
    >
      <figure
        className="chart experiment-plot"
        aria-label="Each variant's change in pass rate against its change in time"
      >
        <div aria-hidden="true" inert>
          <ScatterChart
            responsive
            width="100%"
            height={300}
            margin={{ top: 10, right: 20, bottom: 0, left: 4 }}
            accessibilityLayer={false}
          >
            <CartesianGrid />
            <XAxis
              {...AXIS}
              {...scaleFor(points.map(({ time }) => time))}
              dataKey="x"
              height={40}
              tickFormatter={(share: number) => `${signed(share)}%`}
              label={{ value: 'Time of a typical turn, against the baseline', position: 'insideBottom', ...TEXT }}
            />
            <YAxis
              {...AXIS}
              {...scaleFor(points.map(({ quality }) => quality))}
              dataKey="y"
              width={52}
              tickFormatter={signed}
              label={{
                value: 'Pass rate, in points',
                angle: -90,
                position: 'insideLeft',
                textAnchor: 'middle',
                ...TEXT,
              }}
            />
            <ReferenceLine x={0} stroke="var(--control)" />
            <ReferenceLine y={0} stroke="var(--control)" />
            {points.map(({ name, color, shape: [shape], time, quality }) => (
              <Scatter
                key={name}
                data={[{ x: time.value, y: quality.value, across: armsOf(time), up: armsOf(quality) }]}
                fill={color}
                shape={shape}
                isAnimationActive={false}
              >
                {time.interval && <ErrorBar dataKey="across" direction="x" stroke={color} isAnimationActive={false} />}
                {quality.interval && <ErrorBar dataKey="up" direction="y" stroke={color} isAnimationActive={false} />}
              </Scatter>
            ))}
          </ScatterChart>
        </div>
        <figcaption className="chart-legend">
          {all.map((one) => (
            <span key={one.name}>
              <span aria-hidden="true" style={{ color: one.color }}>
                {one.shape[1]}
              </span>
              <bdi className="truncate">{one.name}</bdi>
              {!points.includes(one) && '(unknown)'}
            </span>
          ))}
        </figcaption>
      </figure>
    </Section>
  )
}

function scaleFor(shifts: Placed[]): { ticks: number[]; domain: [number, number] } {
  const values = shifts.flatMap(({ value, interval }) => [value ?? 0, ...(interval ?? [])])
  const ticks = ticksFor([...values, LEAST_REACH, -LEAST_REACH], { isWhole: false }).map((tick) => Math.max(-1, tick))
  return { ticks, domain: [Math.min(...ticks), Math.max(...ticks)] }
}

function armsOf({ value, interval }: Placed): number[] | undefined {
  return interval?.map((end) => Math.abs(end - (value ?? 0)))
}
