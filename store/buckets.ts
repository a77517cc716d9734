/** From `from` up to, but without, `to`. Both are whole milliseconds. */
export interface Period {
  from: number
  to: number
}

/** `startTime` is where the calendar begins it. Its `from` and `to` never reach outside the whole period. */
export interface Bucket extends Period {
  startTime: number
}

export interface Timeline<Of extends Bucket = Bucket> extends Period {
  /** Such as `6 hours` or `day`. */
  per: string
  /** They follow each other without a gap. */
  buckets: Of[]
}

/** The same periods in the same order, each with more to it. */
export type Each<Periods extends readonly Period[], More> = {
  -readonly [Index in keyof Periods]: Periods[Index] & More
}

/** When the first and the last of some turns began. */
export interface Extent {
  first: number
  last: number
}

export const HOUR = 3_600_000
export const DAY: number = 24 * HOUR
export const WEEK: number = 7 * DAY
const FIRST_MONDAY = 4 * DAY

/** Numbers the buckets of one size. It works on wall-clock times, written as if they were UTC. */
interface Size {
  per: string
  ms: number
  numberAt(wall: number): number
  startOf(number: number): number
}

function even(per: string, ms: number, origin = 0): Size {
  return { per, ms, numberAt: (wall) => Math.floor((wall - origin) / ms), startOf: (number) => origin + number * ms }
}

function months(per: string, count: number): Size {
  return {
    per,
    ms: count * 30.44 * DAY,
    numberAt: (wall) => Math.floor((new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth()) / count),
    startOf: (number) => new Date(0).setUTCFullYear(0, number * count),
  }
}

const LARGEST = months('1,000 years', 12_000)
const SIZES = [
  even('minute', HOUR / 60),
  ...[2, 5, 15].map((count) => even(`${count} minutes`, (count * HOUR) / 60)),
  even('hour', HOUR),
  ...[3, 6, 12].map((count) => even(`${count} hours`, count * HOUR)),
  even('day', DAY),
  even('week', WEEK, FIRST_MONDAY),
  months('month', 1),
  months('quarter', 3),
  months('year', 12),
  ...[10, 100].map((count) => months(`${count} years`, count * 12)),
]
const MOST_BUCKETS = 46

/** Cuts a period into at most 48 buckets, which begin at round times on the clocks of a time zone. */
export function timelineOf(period: Period, timeZone: string): Timeline {
  const { per, buckets } = wholeBuckets(period, timeZone)
  const cut = (bucket: Bucket): Bucket => ({
    ...bucket,
    from: Math.max(bucket.from, period.from),
    to: Math.min(bucket.to, period.to),
  })
  return { from: period.from, to: period.to, per, buckets: buckets.map(cut) }
}

/** A timeline of whole buckets around some turns, long enough that a lone turn does not fill it. */
export function timelineAround({ first, last }: Extent, timeZone: string): Timeline {
  const to = Math.floor(last) + 1
  return wholeBuckets({ from: Math.min(Math.floor(first), to - HOUR / 2), to }, timeZone)
}

function wholeBuckets({ from, to }: Period, timeZone: string): Timeline {
  const size = SIZES.find(({ ms }) => (to - from) / ms <= MOST_BUCKETS) ?? LARGEST
  const offsetAt = offsetsIn(timeZone)
  const offset = offsetAt(from)
  // Short buckets keep their length when the clocks change. Longer ones keep to midnight.
  const startOf = (number: number): number =>
    size.ms <= HOUR ? size.startOf(number) - offset : firstTimeAt(size.startOf(number), offsetAt)
  const buckets: Bucket[] = []
  for (let number = size.numberAt(from + offset); startOf(number) < to; number++) {
    const [startTime, end] = [startOf(number), startOf(number + 1)]
    if (end > Math.max(from, startTime)) buckets.push({ startTime, from: startTime, to: end })
  }
  return { from: buckets[0]?.from ?? from, to: buckets.at(-1)?.to ?? to, per: size.per, buckets }
}

export function offsetsIn(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
  return (time) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+):?(\d+)?/.exec(format.format(time)) ?? []
    return (sign === '+' ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))
  }
}

/** When the clocks first show a time, or else jump past it. */
export function firstTimeAt(wall: number, offsetAt: (time: number) => number): number {
  const [early, late] = [wall - offsetAt(wall - DAY), wall - offsetAt(wall + DAY)]
  return [early, late].find((time) => time + offsetAt(time) === wall) ?? early
}

/** Joins each period to its row, or to `empty` if the query gave none. */
export function withRows<Periods extends readonly Period[], Row>(
  periods: Periods,
  rows: (Row & { period: number })[],
  empty: Row,
): Each<Periods, Row> {
  const found = new Map(rows.map(({ period, ...row }) => [period, row]))
  return periods.map((period, index) => ({ ...period, ...(found.get(index) ?? empty) })) as Each<Periods, Row>
}

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }))
  } catch {
    return false
  }
}
