import type { Json, SqlResult } from '../../../api/types.ts'
import { asText, type ColumnKind, isIdColumn } from './values.ts'

export const CHART_KINDS = ['bars', 'stacked', 'lines'] as const
export const NO_SPLIT = -1

/** Columns go by their place, since names can repeat. */
export interface ChartPlan {
  x: number
  y: number[]
  /** The column whose values each get a series, or `NO_SPLIT`. */
  split: number
  kind: (typeof CHART_KINDS)[number]
}

/** What a person has chosen. The rest is worked out from the result. */
export type ChartChoice = { [Key in keyof ChartPlan]?: ChartPlan[Key] | undefined }

/** A series this many times smaller than another would lie flat on the axis. */
const SCALE_GAP = 20

export function placesOf(kinds: ColumnKind[], ...wanted: ColumnKind[]): number[] {
  return kinds.flatMap((kind, place) => (wanted.includes(kind) ? place : []))
}

export function labelOf(value: Json | undefined): string {
  return value === null || value === undefined ? '(NULL)' : asText(value) || '(empty)'
}

/** Gives the reason instead when there is nothing to draw. Choices that do not fit the result are passed over. */
export function planChart(result: SqlResult, kinds: ColumnKind[], choice: ChartChoice): ChartPlan | string {
  const { columns, rows } = result
  if (rows.length === 0) return 'The result has no rows.'
  const numbers = placesOf(kinds, 'number')
  if (numbers.length === 0) return 'No column holds numbers. Add one, such as count(*) with a GROUP BY.'

  const distinct = (...places: number[]): number =>
    new Set(rows.map((row) => JSON.stringify(places.map((place) => labelOf(row[place]))))).size
  const texts = placesOf(kinds, 'text')
  const names = texts.filter((place) => !isIdColumn(columns[place] ?? ''))
  const axes = [...placesOf(kinds, 'time'), ...names, ...texts, ...numbers].filter((place) =>
    numbers.some((other) => other !== place),
  )
  const x = axes.find((place) => place === choice.x) ?? axes.find((place) => distinct(place) > 1) ?? axes[0]
  if (x === undefined) return 'There is nothing to set the numbers against. Add a time or a category column.'

  const isRepeated = distinct(x) < rows.length
  const guess = names.find((place) => isRepeated && place !== x && distinct(x, place) === rows.length)
  const split = [NO_SPLIT, ...texts].find((place) => place === choice.split && place !== x) ?? guess ?? NO_SPLIT

  const measures = numbers.filter((place) => place !== x)
  const chosen = measures.filter((place) => choice.y?.includes(place))
  const y = (chosen.length > 0 ? chosen : ofOneScale(result, measures)).slice(0, split === NO_SPLIT ? undefined : 1)

  // Counts add up, while averages and rates do not.
  const isCount = rows.every((row) => y.every((place) => Number.isInteger(row[place] ?? 0)))
  const isSummed = split !== NO_SPLIT && isCount && !/avg|mean|median|min|max|p\d|_ms/i.test(columns[y[0] ?? 0] ?? '')
  return { x, y, split, kind: choice.kind ?? (isSummed ? 'stacked' : kinds[x] === 'time' ? 'lines' : 'bars') }
}

/** The first measure, and those that can share its axis. */
function ofOneScale({ columns, rows }: SqlResult, measures: number[]): number[] {
  const unitOf = (place: number): string | undefined =>
    /_(ms|usd|tokens|percent|rate)$/i.exec(columns[place] ?? '')?.[1]
  const sizeOf = (place: number): number =>
    rows.reduce((most, row) => Math.max(most, Math.abs(Number(row[place])) || 0), 0)
  const [first = 0, ...others] = measures
  const size = sizeOf(first)
  const fits = (place: number): boolean =>
    unitOf(place) === unitOf(first) && sizeOf(place) <= size * SCALE_GAP && sizeOf(place) >= size / SCALE_GAP
  return [first, ...others.filter(fits).slice(0, 3)]
}
