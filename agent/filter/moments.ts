import type { Chrono, ParsedComponents } from 'chrono-node'
import { DAY, firstTimeAt, HOUR, offsetsIn, type Period, WEEK } from '../../store/buckets.ts'
import { COUNT, countOf, msIn } from './amounts.ts'
import type { Clock } from './reading.ts'
import { whole } from './tokens.ts'

// One named time, such as "Monday" or "Dec 20 at 3pm". chrono-node says which parts of a date the words give. The
// calendar is worked out here, since chrono knows one offset and not a zone's rules, and takes the nearest date and not
// the last. A `wall` is what the viewer's clocks show, written as if it were UTC.

export interface Moment {
  /** How often it comes round, in milliseconds. */
  every: number
  /** A time of day is a point as the edge of a range. A day counts whole. */
  isPoint: boolean
  /** Its occurrences around a time, in order. */
  near(time: number): Period[]
}

export interface Calendar extends Clock {
  chrono: Chrono
  wallAt(time: number): number
  timeAt(wall: number): number
}

export function calendarOf(clock: Clock, chrono: Chrono): Calendar {
  const offsetAt = offsetsIn(clock.timeZone)
  return { ...clock, chrono, wallAt: (time) => time + offsetAt(time), timeAt: (wall) => firstTimeAt(wall, offsetAt) }
}

const NEVER = Number.POSITIVE_INFINITY
const END_OF_ISO = Date.UTC(10_000, 0)
const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?'
const WEEKDAY = '(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?'
const NAMED = `${MONTH}|${WEEKDAY}|today|yesterday|noon|midnight`
const DATE_WORD = `(?:${NAMED}|at|on|of|[ap]m|utc|gmt|[ecmp][sd]t|ces?t|\\d[\\d:/.+tz-]*(?:[ap]m|st|nd|rd|th)?)`
/** chrono would also read "30 s" or "a second" as a time, and picks an hour for "morning". */
const FOR_CHRONO = whole(`${DATE_WORD}(?: ${DATE_WORD})*`)
const CLOCK_TIME = /\d:\d\d|\d ?[ap]m\b|noon|midnight/
const AGO = whole(`(${COUNT}) ?([a-z]+) ago`)
const WEEKDAY_OF_WEEK = whole(`(${WEEKDAY}) (?:of )?((?:this|last) week)`)
/** In hours after the day's midnight. */
const DAY_PARTS = { morning: [0, 12], afternoon: [12, 18], evening: [18, 24], night: [18, 30] } as const
const DAY_PART = whole(`(.+?) (?:in the |at )?(${Object.keys(DAY_PARTS).join('|')})`)
const WEEKEND = whole('(?:over |at )?(?:the|this|(?:the |this )?(last|past|previous)) weekend')

const dayOf = (wall: number): number => Math.floor(wall / DAY) * DAY
const daysSince = (weekday: number, wall: number): number => (new Date(wall).getUTCDay() - weekday + 7) % 7

export function latest(moment: Moment | undefined, time: number): Period | undefined {
  return moment?.near(time).findLast(({ from }) => from <= time)
}

/** The time so many units before now. Months are the calendar's, and a shorter one ends early. */
export function timeBefore(count: number, unit: string, { now, wallAt, timeAt }: Calendar): number | undefined {
  const ms = msIn(unit) ?? (/^d(ays?)?$/.test(unit) ? DAY : /^w(ks?|eeks?)?$/.test(unit) ? WEEK : undefined)
  const months = count * (/^months?$/.test(unit) ? 1 : /^years?$/.test(unit) ? 12 : Number.NaN)
  if (ms) return count * ms <= now ? Math.round(now - count * ms) : undefined
  if (!Number.isInteger(months) || months * 31 * DAY > now) return undefined
  const wall = new Date(wallAt(now))
  const day = wall.getUTCDate()
  wall.setUTCMonth(wall.getUTCMonth() - months)
  return timeAt(wall.getUTCDate() === day ? wall.getTime() : wall.setUTCDate(0))
}

export function readMoment(phrase: string, calendar: Calendar): Moment | undefined {
  const { now, wallAt, timeAt } = calendar
  const once = (from: number, to: number): Moment => ({
    every: NEVER,
    isPoint: from === to,
    near: () => [{ from, to }],
  })
  const days = (wall: number, count = 1): Moment => once(timeAt(wall), timeAt(wall + count * DAY))
  const text = phrase.replace(/^the /, '')
  if (text === 'now') return once(now, now)
  if (text === 'day before yesterday') return days(dayOf(wallAt(now)) - 2 * DAY)

  const weekend = WEEKEND.exec(phrase)
  if (weekend) {
    const sinceSaturday = daysSince(6, wallAt(now))
    // "Last weekend" is never the one that is going on.
    return days(dayOf(wallAt(now)) - sinceSaturday * DAY - (weekend[1] && sinceSaturday < 2 ? WEEK : 0), 2)
  }
  const dayPart = readDayPart(text, calendar)
  if (dayPart) return dayPart

  const [, count, unit = ''] = AGO.exec(text) ?? []
  if (count) {
    const [number, time] = [countOf(count), timeBefore(countOf(count), unit, calendar)]
    if (time === undefined) return undefined
    return unit.startsWith('d') && Number.isInteger(number) ? days(dayOf(wallAt(now)) - number * DAY) : once(time, time)
  }

  const [, which, rest = ''] = /^(this|last|previous) (.+)$/.exec(text) ?? []
  if (which) {
    const [today, back] = [new Date(dayOf(wallAt(now))), which === 'this' ? 0 : 1]
    const [year, month] = [today.getUTCFullYear(), today.getUTCMonth()]
    const between = (from: number, to: number): Moment => once(timeAt(from), timeAt(to))
    if (rest === 'week') return days(+today - daysSince(1, +today) * DAY - back * WEEK, 7)
    if (rest === 'month') return between(Date.UTC(year, month - back), Date.UTC(year, month - back + 1))
    if (rest === 'year') return between(Date.UTC(year - back, 0), Date.UTC(year - back + 1, 0))
    // "Last Monday" is never today.
    const named = /^[a-z]/.test(rest) ? readDate(rest, calendar) : undefined
    const period = named?.near(now).findLast(({ from, to }) => (back ? to : from) <= now)
    return named && period && { ...once(period.from, period.to), isPoint: named.isPoint }
  }

  const [, weekday, week] = WEEKDAY_OF_WEEK.exec(text) ?? []
  if (!weekday || !week) return readDate(text, calendar)
  const end = latest(readMoment(week, calendar), now)?.to ?? now
  const day = latest(readDate(weekday, calendar), end - 1)
  return day && once(day.from, day.to)
}

/** Such as "this morning", "last night" or "Monday afternoon". */
function readDayPart(text: string, calendar: Calendar): Moment | undefined {
  const { now, wallAt, timeAt } = calendar
  const spelt = text.replace(/^(?:over )?last night$/, 'yesterday night').replace(/^tonight$/, 'this night')
  const [, date, part] = DAY_PART.exec(spelt) ?? []
  const day = date ? readMoment(date === 'this' ? 'today' : date, calendar) : undefined
  const sample = day?.near(now)[0]
  if (!day || day.isPoint || !sample || Math.round((sample.to - sample.from) / DAY) !== 1) return undefined
  const [first, last] = DAY_PARTS[part as keyof typeof DAY_PARTS]
  const within = ({ from }: Period): Period => {
    const midnight = dayOf(wallAt(from))
    return { from: timeAt(midnight + first * HOUR), to: timeAt(midnight + last * HOUR) }
  }
  return {
    ...day,
    near: (time) =>
      day
        .near(time)
        .map(within)
        .filter(({ to }) => to < END_OF_ISO),
  }
}

function readDate(text: string, calendar: Calendar): Moment | undefined {
  if (!FOR_CHRONO.test(text) || /^(on|of) | (at|on|of)$/.test(text)) return undefined
  // 3/4 is in March for some and in April for others.
  const [, first, second] = /(?<![\d/.])(\d\d?)[/.](\d\d?)\b/.exec(text) ?? []
  if (Math.max(Number(first), Number(second)) <= 12 && Number(first) !== Number(second)) return undefined
  // At noon, so that a change of the server's own clocks cannot move the day.
  const instant = new Date(dayOf(calendar.wallAt(calendar.now)) + DAY / 2)
  const [found] = calendar.chrono.parse(text, { instant, timezone: 0 })
  if (found?.text !== text || found.end) return undefined
  const { start } = found
  // Else the 10 of "Dec 20 10 minutes" would be a year, or an hour.
  if (start.isCertain('year') && !/\d{4}|\/.*\/|today|yesterday/.test(text)) return undefined
  if (start.isCertain('hour') !== CLOCK_TIME.test(text)) return undefined
  return momentOf(start, text, calendar)
}

function momentOf(parts: ParsedComponents, text: string, { wallAt, timeAt }: Calendar): Moment {
  const get = (part: Parameters<ParsedComponents['get']>[0]): number => parts.get(part) ?? 0
  const isPoint = parts.isCertain('hour')
  const isMonth = parts.isCertain('month') && !parts.isCertain('day')
  const cycle = (['year', 'month', 'weekday'] as const).find((part) => parts.isCertain(part)) ?? 'hour'

  function daysNear(wall: number): number[] {
    const inYear = (year: number): number => Date.UTC(year, get('month') - 1, get('day'))
    if (cycle === 'year') return [inYear(get('year'))]
    return [-1, 0, 1].map((step) => {
      if (cycle === 'month') return inYear(new Date(wall).getUTCFullYear() + step)
      return dayOf(wall) + (cycle === 'weekday' ? step * 7 - daysSince(get('weekday'), wall) : step) * DAY
    })
  }

  function periodOn(day: number): Period {
    if (!isPoint)
      return { from: timeAt(day), to: timeAt(isMonth ? new Date(day).setUTCMonth(get('month')) : day + DAY) }
    const wall = day + get('hour') * HOUR + get('minute') * 60_000 + get('second') * 1000
    const from = parts.isCertain('timezoneOffset') ? wall - get('timezoneOffset') * 60_000 : timeAt(wall)
    return { from, to: from + (text.includes(':') ? 60_000 : HOUR) }
  }

  // Not every year has a February 29, or a Monday on that date.
  const exists = (day: number): boolean =>
    (cycle !== 'month' || new Date(day).getUTCDate() === get('day')) &&
    (!parts.isCertain('weekday') || daysSince(get('weekday'), day) === 0)
  return {
    every: { year: NEVER, month: 365 * DAY, weekday: WEEK, hour: DAY }[cycle],
    isPoint,
    near: (time) =>
      daysNear(wallAt(time))
        .filter(exists)
        .map(periodOn)
        .filter(({ from, to }) => from >= 0 && to < END_OF_ISO),
  }
}
