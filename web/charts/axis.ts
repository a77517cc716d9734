import { excerpt } from '../ui/format.ts'

/** Times are placed by their distance, and categories side by side in the order given. */
export type Across<Point> = { time(point: Point): number } | { category(point: Point): string }

export interface Axis<Point> {
  /** From left to right. */
  places: { point: Point; at: number; title: string }[]
  domain: [number, number]
  /** The room that one point has, as a share of the width. */
  slot: number
  ticks: number[]
  formatTick(at: number): string
}

const MINUTE = 60_000
const DAY = 24 * 60 * MINUTE
const ROUND_MINUTES = [360, 180, 60, 30, 10, 5]

export function axisOf<Point>(points: Point[], across: Across<Point>): Axis<Point> {
  if ('category' in across) {
    const places = points.map((point, at) => ({ point, at, title: excerpt(across.category(point), 120) }))
    const formatTick = (at: number): string => excerpt(places[at]?.title ?? '', 22)
    return { ...spread(places), ticks: places.map(({ at }) => at), formatTick }
  }
  const places = points
    .map((point) => ({ point, at: across.time(point) }))
    .filter(({ at }) => !Number.isNaN(new Date(at).getTime()))
    .sort((a, b) => a.at - b.at)
    .map((place) => ({ ...place, title: formatDate(place.at, { dateStyle: 'medium', timeStyle: 'medium' }) }))
  return { ...spread(places), ...timeTicks(places.map(({ at }) => at)) }
}

function spread<Point>(places: Axis<Point>['places']): Pick<Axis<Point>, 'places' | 'domain' | 'slot'> {
  const ats = places.map(({ at }) => at)
  const distances = ats.map((at, index) => at - (ats[index - 1] ?? at)).filter((distance) => distance > 0)
  const step = distances.length > 0 ? distances.reduce((a, b) => Math.min(a, b)) : 1
  const [from, to] = [(ats[0] ?? 0) - step / 2, (ats.at(-1) ?? 0) + step / 2]
  return { places, domain: [from, to], slot: step / (to - from) }
}

/** The points at round times of day; or else the first of each month, day, minute or second. */
function timeTicks(times: number[]): Pick<Axis<unknown>, 'ticks' | 'formatTick'> {
  const span = (times.at(-1) ?? 0) - (times[0] ?? 0)
  const formatTick = (at: number): string => {
    if (span === 0) return formatDate(at, { dateStyle: 'medium', timeStyle: 'short' })
    if (span > 200 * DAY) return formatDate(at, { month: 'short', year: 'numeric' })
    if (span > 2 * DAY || at === new Date(at).setHours(0, 0, 0, 0)) {
      return formatDate(at, { month: 'short', day: 'numeric' })
    }
    return formatDate(at, { timeStyle: span < 3 * MINUTE ? 'medium' : 'short' })
  }
  const round = ROUND_MINUTES.map((step) => times.filter((at) => minuteOfDay(at) % step === 0))
  const roundTicks = span <= 2 * DAY && round.find((ticks) => new Set(ticks).size >= 4)
  if (roundTicks) return { ticks: [...new Set(roundTicks)], formatTick }
  const labels = times.map(formatTick)
  const ticks = times.filter((_, index) => labels[index] !== labels[index - 1])
  // A day or month that began before the first point would crowd the next one.
  const [first = 0, second = 0, third = 0] = ticks
  return { ticks: ticks.length > 2 && second - first < 0.8 * (third - second) ? ticks.slice(1) : ticks, formatTick }
}

function minuteOfDay(time: number): number {
  const date = new Date(time)
  return date.getHours() * 60 + date.getMinutes() + date.getSeconds() / 60
}

function formatDate(time: number, options: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString('en-US', { hourCycle: 'h23', ...options })
}
