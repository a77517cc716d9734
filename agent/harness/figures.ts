/** A number in an answer, with what its wording allows it to stand for. */
export interface Figure {
  start: number
  end: number
  value: number
  /** Half a step of its last digit. */
  tolerance: number
  /** A source's number times one of these may be the figure. */
  scales: number[]
}

/** A time in a source has no unit that we know, so it may be in any of these. */
const SECONDS = { ms: 0.001, s: 1, min: 60, h: 3600, d: 86_400 }
const timeScales = (unit: keyof typeof SECONDS): number[] => [
  ...new Set([1, ...[SECONDS.ms, SECONDS.s].map((from) => from / SECONDS[unit])]),
]

const UNITS: [RegExp, number[]][] = [
  [/^(%|percent|per cent|percentage points?)$/i, [1, 100]],
  [/^(ms|milliseconds?)$/i, timeScales('ms')],
  [/^(s|secs?|seconds?)$/i, timeScales('s')],
  [/^(mins?|minutes?)$/i, timeScales('min')],
  [/^(h|hrs?|hours?)$/i, timeScales('h')],
  [/^(d|days?)$/i, timeScales('d')],
  [/^(cents?|¢)$/i, [1, 100]],
  [/^(k|thousand|kb)$/i, [1, 1e-3, 1 / 1024]],
  [/^(M|[Mm]illion|MB)$/, [1, 1e-6, 1 / 1024 ** 2]],
  [/^(m)$/, [...timeScales('min'), 1e-6]],
  [/^(B|bn|billion|GB)$/, [1, 1e-9]],
  [/^(x|×)$/, [1]],
]

const NUMBER = String.raw`\d{1,3}(?:[,\u202f\u00a0]\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+`
const FIGURE = new RegExp(
  String.raw`(?<![\w.])[$€£]?(${NUMBER})(?:( ?)(per cent|percentage points?|[%¢×]|[A-Za-z]+))?`,
  'g',
)
const MONTH =
  '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\\b\\.?'
const DAYS = String.raw`\d{1,2}(?:st|nd|rd|th)?(?: ?[-–] ?\d{1,2})?`
/** Dates and clock times shift with the time zone, so they are neither checked nor a source of figures. */
const MOMENT = new RegExp(
  String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?|\b\d{1,2}:\d\d(?::\d\d)?\b|\b\d{1,2} ?[ap]m\b|\b${MONTH} (?:\d{4}|${DAYS}(?:,? \d{4})?)\b|\b${DAYS} ${MONTH}(?: \d{4})?`,
  'g',
)
const ID = /\b[\da-f]{8}-[\da-f-]{27}\b|\b[\da-f]{32}\b|\b[\da-f]{16}\b/gi
/** Blocks of code, links' addresses and the numbers of a list state nothing. */
const NOT_PROSE = /```[\s\S]*?(?:```|$(?![\s\S]))|\]\([^)\s]*\)|https?:\/\/\S+|^[ \t>#*]*\d{1,2}[.)](?=[ *])/gm
/** Such as claude-haiku-4-5 and ORD-899637. */
const NAME = /(?<!\w)[A-Za-z]\w*(?:[-#]\w+(?:\.\d+)*)+/g
const ROUGHLY = /(?:about|around|roughly|approximately|nearly|almost|some|~|≈) ?\**$/i

function blank(text: string, ...patterns: RegExp[]): string {
  return patterns.reduce((rest, pattern) => rest.replace(pattern, (match) => ' '.repeat(match.length)), text)
}

export function figuresIn(answer: string): Figure[] {
  const prose = blank(answer, NOT_PROSE, ID, MOMENT, NAME)
  return [...prose.matchAll(FIGURE)].flatMap(
    ({ 0: whole, 1: digits = '', 2: space, 3: word, index: start }): Figure[] => {
      const scales = word && UNITS.find(([pattern]) => pattern.test(word))?.[1]
      // Letters straight after it make it a name or a rank, as in 4o and 95th.
      if (word && !space && !scales) return []
      const written = /^\d+,(\d{1,2}|\d{4,})$|^0,/.test(digits)
        ? digits.replace(',', '.')
        : digits.replace(/[^\d.]/g, '')
      const [integer = '', decimals = ''] = written.split('.')
      const zeros = decimals ? 0 : (/0*$/.exec(integer)?.[0].length ?? 0)
      // 1,200 may be a rounded 1,234, but 200 is not a rounded 234 unless it says so.
      const leastDigits = ROUGHLY.test(prose.slice(Math.max(0, start - 20), start)) ? 1 : 2
      const rounded = Math.max(0, Math.min(zeros, integer.length - leastDigits))
      const end = start + (scales ? whole.length : whole.length - `${space ?? ''}${word ?? ''}`.length)
      const tolerance = Number(written) === 0 && !decimals ? 0 : 0.5 * 10 ** (rounded - decimals.length)
      return [{ start, end, value: Number(written), tolerance, scales: scales || [1] }]
    },
  )
}

/** Gives a function that finds the first source to hold a figure. Signs are left aside, as "fell by 3" has none. */
export function supporterOf<Source extends { text: string }>(
  sources: Source[],
): (figure: Figure) => Source | undefined {
  const numbers = sources.map(({ text }) => {
    const plain = blank(text.replace(/\\[nrt]/g, ' '), ID, MOMENT, NAME)
    const bare = plain.match(/(?<![A-Za-z\d.])\d+(?:\.\d+)?(?:e[-+]?\d+)?/g) ?? []
    // In JSON, 12,345 is two numbers. In a sentence it is one.
    const grouped = plain.match(/(?<![\d,.[:])\d{1,3}(?:,\d{3})+(?:\.\d+)?/g) ?? []
    return [...bare, ...grouped].map((number) => Number(number.replaceAll(',', '')))
  })
  return ({ value, tolerance, scales }) => {
    const within =
      (slack: number) =>
      (_: Source, index: number): boolean =>
        numbers[index]?.some((number) =>
          scales.some((scale) => Math.abs(number * scale - value) <= slack + value * 1e-9),
        ) ?? false
    return sources.find(within(0)) ?? sources.find(within(tolerance))
  }
}
