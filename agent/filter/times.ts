import { DAY, HOUR, WEEK } from '../../store/buckets.ts'
import { COUNT, countOf } from './amounts.ts'
import { type Calendar, latest, type Moment, readMoment, timeBefore } from './moments.ts'
import type { Filter } from './reading.ts'
import { whole } from './tokens.ts'

const STRETCH = whole(`(?:(?:in|during|over|within) )?(the )?(last|past|previous) (?:(${COUNT}) ?)?([a-z]+)`)
const AGE = whole(
  `(older than|newer than) (${COUNT}) ?([a-z]+)|(more than|over|at least|less than|under|within) (${COUNT}) ?([a-z]+) ago`,
)
const EDGE = whole(
  '(since|after|later than|newer than|before|earlier than|older than|prior to|until|till|up to|through) (.+)',
)
const PART_OF_DAY = whole('(?:on )?(.+?) (since|after|before|until) (.+)')
const RANGE = whole('(?:(.+?) )??(?:between (.+?) and (.+)|from (.+?) (?:to|until|till|through|-) (.+))')
const SHORT_RANGE = whole(
  String.raw`(?:since )?(.+?) (?:to|until|till|through|-) (.+)|((?:\S+ )*[^\s-]+)-([^\s-]+(?: \S+)*)`,
)
/** These are times only after a preposition. */
const ALSO_WORDS = whole('may|march|mar|jan|sat|sun|wed|mon')

/** A whole phrase as `from` and `to`, or as `last`. What could be past or future is past, and the future is not read. */
export function readTime(phrase: string, calendar: Calendar): Filter | undefined {
  for (const read of [readStretch, readAge, readPeriod, readEdge, readRange, readPartOfDay]) {
    const filter = read(phrase, calendar)
    if (filter) return filter
  }
  return undefined
}

/** It goes on ending now, if the address can say so. */
function since(time: number, { now }: Calendar, unit: string): Filter {
  const sizes = Object.entries({ w: WEEK, d: DAY, h: HOUR, m: 60_000 })
  const fitting = sizes.filter(([, ms]) => (now - time) % ms === 0 && now > time && (now - time) / ms < 10_000)
  const [key, ms] = fitting.find(([name]) => name === unit[0]) ?? fitting[0] ?? []
  return ms && !/^(month|year)/.test(unit) ? { last: `${(now - time) / ms}${key}` } : { from: time }
}

function readStretch(phrase: string, calendar: Calendar): Filter | undefined {
  const [, article, which, count, unit = ''] = STRETCH.exec(phrase) ?? []
  // "Last week" is the calendar's, and "the last week" is seven days.
  const isCalendar = which === 'previous' || (which === 'last' && !article)
  if (!count && !(isCalendar ? /^(minute|hour|day)$/ : /^(minute|hour|day|week|month|year)$/).test(unit))
    return undefined
  const time = timeBefore(count ? countOf(count) : 1, unit, calendar)
  return time === undefined ? undefined : since(time, calendar, unit)
}

function readAge(phrase: string, calendar: Calendar): Filter | undefined {
  const [side = '', count = '', unit = ''] = AGE.exec(phrase)?.slice(1).filter(Boolean) ?? []
  const time = timeBefore(countOf(count), unit, calendar)
  if (time === undefined) return undefined
  return /older|more|over|least/.test(side) ? { to: time } : since(time, calendar, unit)
}

function readPeriod(phrase: string, calendar: Calendar): Filter | undefined {
  if (ALSO_WORDS.test(phrase)) return undefined
  const text = phrase.replace(/^(on|in|during) /, '')
  const moment = readMoment(text, calendar)
  // "This evening" is today's, even before it has begun.
  const period = /^(this (afternoon|evening)|tonight)$/.test(text)
    ? moment?.near(calendar.now)[0]
    : latest(moment, calendar.now)
  return period && period.from < period.to ? period : undefined
}

function readEdge(phrase: string, calendar: Calendar): Filter | undefined {
  const [, side = '', rest] = EDGE.exec(phrase) ?? []
  if (!rest) return undefined
  const [, , , count = '1', unit = ''] = (readStretch(rest, calendar) && STRETCH.exec(rest)) ?? []
  const moment = readMoment(unit ? `${count} ${unit} ago` : rest, calendar)
  const period = latest(moment, calendar.now)
  if (!moment || !period) return undefined
  const end = moment.isPoint ? period.from : period.to
  if (side === 'since') return { from: period.from }
  if (/after|later|newer/.test(side)) return { from: end }
  return { to: /until|till|up to|through/.test(side) ? end : period.from }
}

function readRange(phrase: string, calendar: Calendar): Filter | undefined {
  const [, day, ...ends] = RANGE.exec(phrase) ?? []
  const [first, second] = (ends.length > 0 ? ends : (SHORT_RANGE.exec(phrase)?.slice(1) ?? [])).filter(Boolean)
  if (!first || !second) return undefined
  const [from, to] = sharingWords(first, second)
  const start = readMoment(day ? `${day.replace(/^on /, '')} ${from}` : from, calendar)
  const end = start && readMoment(to, calendar)
  return start && end && between(start, end, calendar.now)
}

/** "Dec 20 to 22", "20 to 22 Dec" and "9 to 11am" say a word once for both ends. */
function sharingWords(first: string, second: string): [string, string] {
  const isBare = (text: string): boolean => /^\d\d?(st|nd|rd|th)?$/.test(text)
  const [, month, day] = /^([a-z]+) (\d\d?)(?:st|nd|rd|th)?$/.exec(first) ?? []
  if (isBare(second) && Number(day) < Number.parseInt(second, 10)) return [first, `${month} ${second}`]
  const [, number, word = ''] = /^(\d\d?)(?::\d\d|st|nd|rd|th)? ?([a-z]+)/.exec(second) ?? []
  const cycle = /^[ap]m$/.test(word) ? 12 : Number.POSITIVE_INFINITY
  const isEarlier = Number.parseInt(first, 10) % cycle < Number(number) % cycle
  return [isBare(first) && isEarlier ? `${first} ${word}` : first, second]
}

/** The end that says more is placed first, and the other next to it. */
function between(start: Moment, end: Moment, now: number): Filter | undefined {
  const edge = ({ from, to }: { from: number; to: number }): number => (end.isPoint ? from : to)
  const anchor = end.every > start.every ? (latest(end, now) ?? end.near(now).at(-1)) : undefined
  const from = latest(start, anchor ? Math.min(now, edge(anchor) - 1) : now)?.from
  if (from === undefined) return undefined
  const closing = anchor ?? end.near(from).find((period) => edge(period) > from)
  return closing && { from, to: edge(closing) }
}

/** Such as "yesterday after 3pm". */
function readPartOfDay(phrase: string, calendar: Calendar): Filter | undefined {
  const [, date, side = '', clock = ''] = PART_OF_DAY.exec(phrase) ?? []
  const time = date ? readMoment(clock, calendar) : undefined
  const day = date && time?.every === DAY ? latest(readMoment(date, calendar), calendar.now) : undefined
  const cut = day && day.to - day.from < 2 * DAY ? latest(time, day.to - 1)?.from : undefined
  if (!day || cut === undefined || cut < day.from) return undefined
  return /since|after/.test(side) ? { from: cut, to: day.to } : { from: day.from, to: cut }
}
