import type { Filter } from './reading.ts'
import { whole } from './tokens.ts'

// Bounds on a duration or a cost. An amount with no direction, such as "30 minutes", is not one.

const NUMBER = String.raw`(?:\d[\d,]{0,11}(?:\.\d{1,9})?|\.\d{1,9})`
const COUNTS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ')
export const COUNT: string = `(?:${NUMBER}|(?:half an?|an?|${COUNTS.join('|')})(?= ))`

/** A comma before three digits groups thousands, and any other is the decimal point. */
export function countOf(text: string): number {
  if (text.startsWith('half')) return 0.5
  if (/^[a-z]/.test(text)) return COUNTS.indexOf(text) + 1 || 1
  return Number(/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text) ? text.replaceAll(',', '') : text.replace(',', '.'))
}

const UNITS: [names: RegExp, ms: number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
]

export function msIn(unit: string): number | undefined {
  return UNITS.find(([names]) => names.test(unit))?.[1]
}

interface Amount {
  of: 'DurationMs' | 'CostUsd'
  value: number
}

const DURATION_PART = new RegExp(`(${COUNT}) ?([a-z]+) ?`, 'gy')
const COST = whole(String.raw`((?:us)?\$ ?|usd )?(${COUNT}) ?(\$|usd|dollars?|bucks?)?(¢|c|cents?)?`)

function amountOf(text: string): Amount | undefined {
  const amount = (of: Amount['of'], value: number): Amount | undefined =>
    Number.isFinite(value) ? { of, value: Number(value.toPrecision(12)) } : undefined
  const [, sign, count = '', dollars, cents] = COST.exec(text) ?? []
  if (sign || dollars || cents) return amount('CostUsd', countOf(count) / (cents ? 100 : 1))
  const parts = [...text.matchAll(DURATION_PART)]
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== text) return undefined
  const ms = parts.reduce((sum, [, number = '', unit = '']) => sum + countOf(number) * Number(msIn(unit)), 0)
  return amount('DurationMs', ms)
}

const MORE = '(?:more|longer|slower|greater|higher|costlier|more expensive) than'
const LESS = '(?:less|shorter|faster|quicker|lower|cheaper|less expensive) than'
const BOUNDS: [side: 'min' | 'max', RegExp][] = [
  ['min', whole(`(?:over|above|exceeding|at least|>=?|≥|${MORE}|not? ${LESS}) (.+)`)],
  ['max', whole(`(?:under|below|at most|up to|<=?|≤|${LESS}|not? ${MORE}) (.+)`)],
  ['min', whole(String.raw`(.+?)(?: ?\+| (?:or|and) (?:more|longer|slower|over|above|up))`)],
  ['max', whole('(.+) (?:or|and) (?:less|shorter|faster|under|below)')],
]
const RANGE = whole('between (.+?) and (.+)|(?:between |from )?(.+?)(?: to | ?- ?)(.+)')
const BARE = whole(NUMBER)

const MANY = `(?:${NUMBER}(?: ?k|m| thousand| million)?|${COUNTS.join('|')}|an? (?:dozen|hundred|thousand|million))`
export const OR_SO: RegExp = whole('or (?:more|less|fewer)')
export const QUANTITY: RegExp = whole(MANY)
/** A bound on a number of things, such as the "more than 5" of "more than 5 turns". No filter has one. */
export const COUNT_BOUND: RegExp = whole(
  `(?:over|above|exceeding|under|below|at least|at most|up to|exactly|[<>]=?|[≤≥]|(?:not? )?(?:${MORE}|${LESS}|fewer than)) ${MANY}|` +
    String.raw`${MANY}(?: ?\+| or (?:more|less|fewer))|between ${MANY} and ${MANY}|${MANY}(?: to | ?- ?)${MANY}`,
)

export function readAmount(phrase: string): Filter | undefined {
  const [, aboutCost, rest = ''] = /^(cost(?:s|ing)? )?(.*)$/s.exec(phrase) ?? []
  const read = (text = ''): Amount | undefined => amountOf(aboutCost && BARE.test(text) ? `$${text}` : text)
  for (const [side, pattern] of BOUNDS) {
    const bound = read(pattern.exec(rest)?.[1])
    if (bound) return { [side + bound.of]: bound.value }
  }
  const [low = '', high = ''] = RANGE.exec(rest)?.slice(1).filter(Boolean) ?? []
  // In "1 to 2 minutes" and "$1-2", one unit serves both.
  const withUnit = (text: string, other: string): string => (BARE.test(text) ? other.replace(/[\d.,]+/, text) : text)
  const [one, other] = [read(withUnit(low, high)), read(withUnit(high, low))]
  if (!one || other?.of !== one.of) return undefined
  return { [`min${one.of}`]: Math.min(one.value, other.value), [`max${one.of}`]: Math.max(one.value, other.value) }
}
