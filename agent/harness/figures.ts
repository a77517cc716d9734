/** `plain` says nothing of what it measures, as in a table's cell. */
export type Kind = 'time' | 'money' | 'share' | 'count' | 'multiple' | 'plain'

/** A number in a text. Times are in seconds, money in dollars, and shares from 0 to 1. */
export interface Figure {
  start: number
  end: number
  kind: Kind
  value: number
  /** The size of the unit that it was written in. */
  unit: number
  /** What it may be a rounding of. */
  range: [low: number, high: number]
  /** It follows a word such as "over", and so may be a query's threshold. */
  isBound: boolean
  /** With the word before it, as it would read if it were part of a name such as sonnet-4-5. */
  asName: string
}

const UNITS: [RegExp, Kind, number][] = [
  [/^(%|percent|per cent|pct|percentage points?)$/i, 'share', 0.01],
  [/^(ms|msecs?|milliseconds?)$/i, 'time', 0.001],
  [/^(s|secs?|seconds?)$/i, 'time', 1],
  [/^(m|[Mm]ins?|[Mm]inutes?)$/, 'time', 60],
  [/^(h|hrs?|hours?)$/i, 'time', 3600],
  [/^(d|days?)$/i, 'time', 86_400],
  [/^(usd|dollars?)$/i, 'money', 1],
  [/^(cents?|¢)$/i, 'money', 0.01],
  [/^(k|thousand|kb)$/i, 'count', 1e3],
  [/^(M|[Mm]illion|MB)$/, 'count', 1e6],
  [/^(B|bn|billion|GB)$/, 'count', 1e9],
  [/^(x|×|fold)$/, 'multiple', 1],
]

const NUMBER = String.raw`\d{1,3}(?:[,\u202f\u00a0]\d{3}){1,6}(?!\d)(?:\.\d{1,30})?|\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30}`
const FIGURE = new RegExp(
  String.raw`(?:([$€£]|USD ?)|(?<![A-Za-z\d.])|(?<=\d[hm]))(${NUMBER})(?:([ -]?)(per cent|percentage points?|[%¢×]|[A-Za-z]{1,30}))?`,
  'g',
)
const MONTH = String.raw`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?`
const YEAR = String.raw`(?:19|20)\d\d\b`
const DAY = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b`
const MORE_DAYS = String.raw`(?:(?: ?[-–] ?|, |,? and )${DAY}(?![.,]\d|%| (?!(?:and|at|in|but|when|with)\b)[a-z])){0,15}`
/** Dates and clock times shift with the time zone, so they are neither checked nor a source of figures. */
const MOMENT = new RegExp(
  [
    String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]{0,13}(?:Z|[+-]\d\d:?\d\d)?)?`,
    String.raw`\b\d{1,2}:\d\d(?::\d\d)?\b|\b\d{1,2} ?(?:[ap]m|[AP]M)\b`,
    String.raw`\b${DAY}${MORE_DAYS} ${MONTH}(?: ${YEAR})?`,
    String.raw`\b${MONTH} (?:${YEAR}|${DAY}${MORE_DAYS}(?:,? ${YEAR})?)`,
    String.raw`\b(?:in|since|of) ${YEAR}(?! [a-z]+s\b)`,
  ].join('|'),
  'g',
)
const ID = /\b[\da-f]{8}-[\da-f-]{27}\b|\b[\da-f]{32}\b|\b[\da-f]{16}\b/gi
/** Blocks of code, links' addresses and the numbers of a list state nothing. */
const NOT_PROSE =
  /```[\s\S]*?(?:```|$(?![\s\S]))|\]\([^()\s]{0,500}\)|https?:\/\/\S+|^[ \t>#*]{0,12}\d{1,2}[.)](?=[ *])/gm
/** Such as claude-haiku-4-5, ORD-899637 and cus_4112. A number with a unit is a figure, whatever it hangs on. */
const NAME =
  /(?<![A-Za-z\d])[A-Za-z][A-Za-z\d]{0,40}(?:[-#_][A-Za-z\d]{1,40}(?:\.\d+)?){1,12}(?![A-Za-z\d]| ?%| (?:ms|s|min)\b)/g
/** What was asked for, and not found: "the last 24 hours", "top 3". */
const SCOPE = /\b(?:last|past|top|first|latest|next)[ *_]+$/i
const ROUGHLY = /(?:about|around|roughly|approximately|nearly|almost|some|~|≈)[ *_]*$/i
const ABOVE = /(?:over|above|more than|longer than|at least|>|≥)[ *_]*$/i
const BELOW = /(?:under|below|less than|fewer than|within|<|≤)[ *_]*$/i
/** "More than 50" is a fair way to say 52, and not to say 90. */
const BOUND_SLACK = 0.15

function blank(text: string, ...patterns: RegExp[]): string {
  return patterns.reduce((rest, pattern) => rest.replace(pattern, (match) => ' '.repeat(match.length)), text)
}

export function figuresIn(text: string): Figure[] {
  const prose = blank(text, NOT_PROSE, ID, MOMENT, NAME)
  const figures: Figure[] = []
  for (const match of prose.matchAll(FIGURE)) {
    const figure = read(match, prose.slice(Math.max(0, match.index - 30), match.index))
    const last = figures.at(-1)
    if (!figure) continue
    // 3 min 47 s is one time.
    const goesOn =
      last?.kind === 'time' &&
      figure.kind === 'time' &&
      figure.unit < last.unit &&
      /^ ?$/.test(prose.slice(last.end, figure.start))
    if (!last || !goesOn) figures.push(figure)
    else
      Object.assign(last, {
        end: figure.end,
        unit: figure.unit,
        value: last.value + figure.value,
        range: figure.range.map((edge) => edge + last.value),
      })
  }
  return figures
}

function read(match: RegExpExecArray, before: string): Figure | undefined {
  const { 0: whole, 1: currency, 2: digits = '', 3: gap = '', 4: word = '', index: start } = match
  const [, named, unit = 1] = UNITS.find(([pattern]) => pattern.test(word)) ?? []
  // A letter or two straight after it make it a name or a rank, as in 4o and 95th.
  if ((word && word.length < 3 && !gap && !named) || (SCOPE.test(before) && named !== 'share' && !currency))
    return undefined
  const isCount = /^(?!this|thus|plus|across|versus|means)[a-z]{3,}s$/i.test(word)
  const kind = currency ? 'money' : (named ?? (isCount ? 'count' : 'plain'))

  const written = /^\d+,(\d{1,2}|\d{4,})$|^0,/.test(digits) ? digits.replace(',', '.') : digits.replace(/[^\d.]/g, '')
  const [integer = '', decimals = ''] = written.split('.')
  const zeros = decimals ? 0 : integer.length - integer.replace(/0+$/, '').length
  // 1,200 may be a rounded 1,234, but 200 is not a rounded 234 unless it says so.
  const rounded = Math.max(0, Math.min(zeros, integer.length - (ROUGHLY.test(before) ? 1 : 2)))
  const value = Number(written) * unit
  const half = value === 0 && !decimals ? 0 : 0.5 * unit * 10 ** (rounded - decimals.length)
  const [isAbove, isBelow] = [ABOVE.test(before), BELOW.test(before)]
  const slack = value * BOUND_SLACK
  return {
    start,
    end: start + whole.length - (named ? 0 : gap.length + word.length),
    kind,
    value,
    unit,
    range: [value - Math.max(half, isBelow ? slack : 0), value + Math.max(half, isAbove ? slack : 0)],
    isBound: isAbove || isBelow,
    asName: `${/([A-Za-z]{3,}) $/.exec(before)?.[1] ?? ' '}-${written}`.toLowerCase().replaceAll('.', '-'),
  }
}
