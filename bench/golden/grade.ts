import { excerpt } from '../../store/format.ts'
import { describeTruth, type Form, type Truth, type UNITS } from './question.ts'

// Only the answer's line counts, and all of it must be the answer. So nothing is won by naming several candidates.

const ANSWER_LINE = /^[\s>#-]*(?:final )?answer ?:(.*)$/gm
const NUMBER = /^([$€]|usd|eur)? ?([+-]?)([$€])?(\d{1,3}(?:[, ]\d{3})+|\d+)(?:\.(\d+))? ?(.*)$/
const NOUN = /^(?:(?:model|tool|input|output|cached|failed|distinct) )*(?:turn|session|call|token|user|span|time)s?$/

const SECONDS: [RegExp, number][] = [
  [/^(?:ms|milliseconds?)$/, 0.001],
  [/^(?:s|secs?|seconds?)$/, 1],
  [/^(?:mins?|minutes?)$/, 60],
]

/** How each unit may be spelled, and how many of the unit that was asked for that is. */
const SPELLINGS: Record<keyof typeof UNITS, [RegExp, number][]> = {
  count: [[NOUN, 1]],
  seconds: SECONDS,
  ms: SECONDS.map(([spelling, size]) => [spelling, size * 1000]),
  percent: [[/^(?:%|per ?cent|percentage points?)$/, 1]],
  usd: [[/^(?:\$|usd|(?:us )?dollars?)$/, 1]],
  eur: [[/^(?:€|eur|euros?)$/, 1]],
}

/** Why the answer is wrong, or null if it is right. */
export function faultIn(answer: string, truth: Truth, form: Form): string | null {
  const lines = new Set([...plain(answer).matchAll(ANSWER_LINE)].map(([, line = '']) => trimmed(line)))
  const [line] = lines
  if (line === undefined) return 'It has no line that begins "Answer:".'
  if (lines.size > 1) return 'It gives more than one answer.'
  return isRight(line, truth, form) ? null : `It says "${excerpt(line)}", and it is ${describeTruth(truth, form)}.`
}

/** Without Markdown's emphasis and links, and without the harness's mark on a figure that no tool gave. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(' (unverified)', '')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/[*`"“”\\]|__/g, '')
    .replace(/[−‐]/g, '-')
}

function trimmed(text: string): string {
  return text.trim().replace(/\.$/, '')
}

function isRight(line: string, truth: Truth, form: Form): boolean {
  if ('absent' in truth) return line === truth.absent
  if ('number' in truth) return form.type === 'number' && isNumber(line === 'none' ? '0' : line, truth.number, form)
  const [given, wanted] = [line.split(/,(?: and )?| and /).map(trimmed), truth.names.map(plain)]
  if (form.type === 'set') for (const names of [given, wanted]) names.sort()
  return given.join('\n') === wanted.join('\n')
}

/** It must be the truth, rounded as was asked or more finely. */
function isNumber(line: string, truth: number, { unit, decimals }: Extract<Form, { type: 'number' }>): boolean {
  const [, before, sign, afterSign, whole, fraction = '', after] = NUMBER.exec(line) ?? []
  if (!whole) return false
  const sizes = [before, afterSign, after].flatMap((word) =>
    word ? (SPELLINGS[unit].find(([spelling]) => spelling.test(word))?.[1] ?? Number.NaN) : [],
  )
  const size = sizes.reduce((product, factor) => product * factor, 1)
  const value = Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}`) * size
  // Zeros at the end may be padding, as in $3.10 for 3.1.
  const written = value.toFixed(9).replace(/^.*\.|0+$/g, '').length
  const step = 10 ** -Math.max(decimals, written)
  // The assistant's tools give 7 significant digits, so no finer figure can be asked of it.
  return Math.abs(value - truth) <= Math.max(step / 2, Math.min(Math.abs(truth) * 1e-6, 10 ** -decimals / 2)) + 1e-12
}
