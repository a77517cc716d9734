import { decodeJson, isObject, type Json } from '../../store/json.ts'
import { type Figure, figuresIn, type Kind } from './figures.ts'

/** A tool's result or a question. `asked` is the call's arguments, whose thresholds an answer may repeat. */
export interface Source {
  text: string
  asked?: string | undefined
}

/** `unnamed` has a key that names no unit. `written` is any number as it stands, and `asked` one of the arguments. */
type Shelf = Exclude<Kind, 'plain'> | 'unnamed' | 'written' | 'asked'
type Entry = { value: number; source: number }
type Measure = [shelf: Shelf, unit: number]

/** A key or a column can name several: `turns_over_60_s` is filed as a count and as a time. */
const KEYS: [RegExp, ...Measure][] = [
  [/\b(ms|millis\w*)\b/, 'time', 0.001],
  [/\b(s|secs?|seconds)\b/, 'time', 1],
  [/\b(mins|minutes)\b|. min$/, 'time', 60],
  [/\b(hours|hrs)\b/, 'time', 3600],
  [/\bdays\b/, 'time', 86_400],
  [/\b(usd|dollars|costs?|price|spend|amount|eur)\b/, 'money', 1],
  [/\bcents\b/, 'money', 0.01],
  [/\b(percent\w*|pct)\b|%/, 'share', 0.01],
  [/\b(share|rate|ratio|fraction|precision)\b/, 'share', 1],
  [/\brate\b/, 'share', 0.01],
  [/\b(ratio|times|factor)\b/, 'multiple', 1],
  [
    /\b(n|count\w*|turns|sessions|calls|tokens|users|spans|findings|issues|failures|errors|rows|characters|times)\b/,
    'count',
    1,
  ],
  [/\bp value\b/, 'written', 1],
]

function measuresOf(key: string): Measure[] | undefined {
  const words = key
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase()
  const named = KEYS.filter(([pattern]) => pattern.test(words)).map(([, ...measure]): Measure => measure)
  return named.length > 0 ? named : undefined
}

/**
 * Gives a function that finds the source of a figure, the earlier in the list the better. A number supports only a
 * figure of its own kind, which its key or its wording tells. Signs are left aside, as "fell by 3" has none.
 */
export function indexEvidence<Item extends Source>(sources: Item[]): (figure: Figure) => Item | undefined {
  const shelves = new Map<Shelf, Entry[]>()
  for (const [source, { text, asked = '' }] of sources.entries()) {
    const file = (shelf: Shelf, value: number): void => {
      shelves
        .set(shelf, shelves.get(shelf) ?? [])
        .get(shelf)
        ?.push({ value: Math.abs(value), source })
    }
    fileAll(decodeJson(text) ?? text, [['unnamed', 1]], file)
    for (const [number] of asked.matchAll(/(?<![\w.])\d{1,30}(?:\.\d{1,30})?/g)) file('asked', Number(number))
  }
  for (const entries of shelves.values()) entries.sort((a, b) => a.value - b.value || b.source - a.source)
  const names = sources.map(({ text }) => text.toLowerCase().replace(/[._]/g, '-'))

  return (figure) => {
    for (const [shelf, unit] of placesFor(figure)) {
      const entry = nearest(shelves.get(shelf) ?? [], figure.value / unit)
      const [low, high] = shelf === 'asked' ? [figure.value, figure.value] : figure.range
      if (entry && entry.value * unit >= low * (1 - 1e-9) && entry.value * unit <= high * (1 + 1e-9))
        return sources[entry.source]
    }
    return figure.kind === 'plain' ? sources[names.findIndex((text) => text.includes(figure.asName))] : undefined
  }
}

/** Where to look, the likeliest first, and what one unit of a number there would be worth. */
function placesFor({ kind, unit, isBound }: Figure): Measure[] {
  const guesses = { time: [0.001, 1, unit], share: [0.01, 1], money: [1], count: [1], multiple: [1], plain: [1] }[kind]
  const own: Measure[] =
    kind === 'plain'
      ? [
          ['count', 1],
          ['written', 1],
          ['time', 1],
        ]
      : [[kind, 1]]
  const loose: Shelf[] = isBound ? ['unnamed', 'asked'] : ['unnamed']
  return [...own, ...loose.flatMap((shelf) => guesses.map((guess): Measure => [shelf, guess]))]
}

function fileAll(value: Json, measures: Measure[], file: (shelf: Shelf, value: number) => void): void {
  const given = typeof value === 'string' && /^-?\d{1,30}(\.\d{1,30})?$/.test(value) ? Number(value) : value
  if (typeof given === 'number') {
    for (const [shelf, unit] of [...measures, ['written', 1] as const]) file(shelf, given * unit)
  } else if (typeof given === 'string') {
    for (const figure of figuresIn(given)) {
      file(figure.kind === 'plain' ? 'count' : figure.kind, figure.value)
      file('written', figure.value / figure.unit)
    }
  } else if (Array.isArray(given)) {
    for (const item of given) fileAll(item, measures, file)
  } else if (isObject(given)) {
    for (const [key, member] of membersOf(given))
      fileAll(member, measuresOf(key) ?? (key in given ? measures : [['unnamed', 1]]), file)
  }
}

/** In a table, a cell goes by the name of its column. */
function membersOf({ columns, rows, ...rest }: Record<string, Json>): [string, Json][] {
  if (!Array.isArray(columns) || !Array.isArray(rows))
    return Object.entries({ ...rest, columns: columns ?? null, rows: rows ?? null })
  const cells = rows.flatMap((row) =>
    Array.isArray(row) ? row.map((cell, index): [string, Json] => [String(columns[index]), cell]) : [],
  )
  return [...Object.entries(rest), ...cells]
}

function nearest(entries: Entry[], value: number): Entry | undefined {
  let [low, high] = [0, entries.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((entries[middle]?.value ?? 0) <= value) low = middle + 1
    else high = middle
  }
  const [below, above] = [entries[low - 1], entries[low]]
  return !below || (above && above.value - value < value - below.value) ? above : below
}
