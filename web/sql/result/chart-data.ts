import type { Json, SqlResult } from '../../../api/types.ts'
import { formatCount } from '../../ui/format.ts'
import { type ChartPlan, labelOf, NO_SPLIT } from './chart-plan.ts'

export interface Point {
  x: string
  values: Map<string, number | null>
}

export interface ChartData {
  points: Point[]
  series: string[]
  /** What was left out. */
  notes: string[]
}

const MAX_SERIES = 8
const MAX_CATEGORIES = 100
const MAX_BARS = 3000

/** Never adds up or averages: each value drawn is one cell. Gives the reason instead when that cannot be done. */
export function chartData({ columns, rows: all }: SqlResult, plan: ChartPlan, isTime: boolean): ChartData | string {
  const { x, y, split, kind } = plan
  const rows = isTime ? all.filter((row) => row[x] !== null) : all
  const names = uniqueNames(columns)
  const points = new Map<string | number, Point>()
  const sizes = new Map<string, number>()

  for (const [index, row] of rows.entries()) {
    const label = labelOf(row[x])
    const key = split === NO_SPLIT ? index : label
    const point = points.get(key) ?? { x: label, values: new Map() }
    points.set(key, point)
    for (const place of y) {
      const series = split === NO_SPLIT ? (names[place] ?? '') : labelOf(row[split])
      if (point.values.has(series)) {
        return `Several rows have the same ${names[x]} and ${names[split]}. Group by both, or split by another column.`
      }
      const value = toNumber(row[place])
      point.values.set(series, value)
      sizes.set(series, (sizes.get(series) ?? 0) + Math.abs(value ?? 0))
    }
  }

  const ranked = split === NO_SPLIT ? [...sizes] : [...sizes].sort((a, b) => b[1] - a[1])
  const series = ranked.slice(0, MAX_SERIES).map(([name]) => name)
  const shown = [...points.values()].slice(0, isTime ? undefined : MAX_CATEGORIES)
  if (kind !== 'lines' && shown.length * series.length > MAX_BARS) {
    return 'There are too many bars to draw. Choose lines, or group the times with date_trunc.'
  }
  const notes = [
    shown.length < points.size &&
      `Shows the first ${shown.length} of ${formatCount(points.size)} values of ${names[x]}.`,
    series.length < sizes.size &&
      `Shows the ${split === NO_SPLIT ? 'first' : 'largest'} ${series.length} of ${formatCount(sizes.size)} series.`,
    rows.length < all.length && `Leaves out ${formatCount(all.length - rows.length, 'row')} with no time.`,
    isTime && 'Times are UTC.',
  ]
  return { points: shown, series, notes: notes.filter((note) => note !== false) }
}

function toNumber(value: Json | undefined): number | null {
  return value !== null && Number.isFinite(Number(value)) ? Number(value) : null
}

export function uniqueNames(columns: string[]): string[] {
  return columns.map((name, place) => (columns.indexOf(name) === place ? name : `${name} (column ${place + 1})`))
}
