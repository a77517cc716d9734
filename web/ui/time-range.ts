import { type RawSearch, textOf } from '../search.ts'

/** A stretch of time as the URL has it. With none of the keys it is all time. */
export interface TimeRangeKeys {
  /** At or after `from` and before `to`, as ISO times. */
  from?: string | undefined
  to?: string | undefined
  /** Instead of those, a stretch that ends now, such as 24h or 7d. */
  last?: string | undefined
}

export interface ResolvedRange {
  /** In milliseconds since 1970. An open end is undefined, as is the end of `last`. */
  from?: number | undefined
  to?: number | undefined
  /** Set, and nothing else is, when the keys make no sense. It fits the props of `Problem`. */
  problem?: { error: string; hint: string }
}

const UNITS = [
  { names: /^m(in(ute)?s?)?$/, key: 'm', noun: 'minute', ms: 60_000 },
  { names: /^h((ou)?rs?)?$/, key: 'h', noun: 'hour', ms: 3_600_000 },
  { names: /^d(ays?)?$/, key: 'd', noun: 'day', ms: 86_400_000 },
  { names: /^w(eeks?)?$/, key: 'w', noun: 'week', ms: 604_800_000 },
]
const ISO_DAY = /^\d{4}-\d\d-\d\d/

export function readTimeRange(raw: RawSearch): TimeRangeKeys {
  return { from: textOf(raw.from), to: textOf(raw.to), last: textOf(raw.last) }
}

/** Reads "24h" and "last 3 days" alike. `last` is how a URL spells it. */
export function readStretch(text: string): { last: string; ms: number; label: string } | undefined {
  const [, digits, name = ''] = /^(?:last\s*)?([1-9]\d{0,3})\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? []
  const unit = UNITS.find(({ names }) => names.test(name))
  if (!unit) return undefined
  const label = digits === '1' ? `Last ${unit.noun}` : `Last ${digits} ${unit.noun}s`
  return { last: digits + unit.key, ms: Number(digits) * unit.ms, label }
}

/** `from` and `to` outrank `last`. */
export function resolveTimeRange(keys: TimeRangeKeys, now: number): ResolvedRange {
  if (!keys.from && !keys.to) {
    if (!keys.last) return {}
    const stretch = readStretch(keys.last)
    if (stretch) return { from: Math.max(0, now - stretch.ms) }
    return { problem: { error: `“${keys.last}” is not a stretch of time`, hint: 'Write it like 90m, 24h or 7d.' } }
  }
  const [from, to] = [keys.from, keys.to].map((text) => (text ? readTime(text) : undefined))
  if (Number.isNaN(from) || Number.isNaN(to)) {
    const error = `“${Number.isNaN(from) ? keys.from : keys.to}” is not a time`
    return { problem: { error, hint: 'Write it like 2026-12-01T09:30:00Z.' } }
  }
  if (from !== undefined && to !== undefined && from >= to) {
    return { problem: { error: 'The time range ends before it begins', hint: 'Choose an end after its start.' } }
  }
  return { from, to }
}

/** The URL may spell times loosely, and in local time. What makes no sense is left for the API to refuse. */
export function spellForApi(keys: TimeRangeKeys): TimeRangeKeys {
  const isoOf = (text: string | undefined): string | undefined => {
    const ms = readTime(text ?? '')
    return Number.isNaN(ms) ? text : new Date(ms).toISOString()
  }
  if (keys.from || keys.to) return { from: isoOf(keys.from), to: isoOf(keys.to) }
  return { last: readStretch(keys.last ?? '')?.last ?? keys.last }
}

function readTime(text: string): number {
  // The plus of an offset turns into a space in a URL written by hand.
  const iso = text.trim().replace(/(T[\d:.]+) (\d\d:\d\d)$/, '$1+$2')
  return ISO_DAY.test(iso) ? Date.parse(iso) : Number.NaN
}

export function describeTimeRange(keys: TimeRangeKeys): string {
  const { from, to, problem } = resolveTimeRange(keys, 0)
  if (problem) return 'Invalid time range'
  if (!keys.from && !keys.to) return readStretch(keys.last ?? '')?.label ?? 'All time'
  if (from !== undefined && to !== undefined) return describePeriod({ from, to })
  const edge = from ?? to ?? 0
  return `${from === undefined ? 'Before' : 'Since'} ${formatFor([edge], true).format(edge)}`
}

/** Whole days are named without their hours. */
export function describePeriod({ from, to }: { from: number; to: number }): string {
  const isDays = [from, to].every((ms) => new Date(ms).setHours(0, 0, 0, 0) === ms)
  const last = isDays ? to - 1 : to
  return formatFor([from, last], !isDays).formatRange(from, last)
}

/** With the year only if it is not this one, and seconds only where minutes would say too little. */
function formatFor(times: number[], withClock: boolean): Intl.DateTimeFormat {
  const dates = times.map((ms) => new Date(ms))
  const isBrief = Math.max(...times) - Math.min(...times) < 3_600_000
  return new Intl.DateTimeFormat('en-US', {
    month: 'short',
    day: 'numeric',
    ...(dates.some((date) => date.getFullYear() !== new Date().getFullYear()) && { year: 'numeric' }),
    ...(withClock && { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }),
    ...(isBrief && dates.some((date) => date.getSeconds() > 0) && { second: '2-digit' }),
  })
}
