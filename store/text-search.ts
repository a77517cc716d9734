// What a person types into a search box, as regular expressions that RE2 and JavaScript read alike.
// They are matched without regard to case, against text in NFC.
// JavaScript backtracks, so every repeat is bounded, and no text can be matched in two ways.

export interface TextPart {
  text: string
  marked: boolean
}

/** Quotes make a phrase only around whole words. Anywhere else they are text. */
const PHRASE_OR_WORD = /(?<!\S)["“„«「]([^"“”»」]*[^\s"“”»」])\s*["“”»」](?!\S)|\S+/g
/** A character, with the backslashes before it; or the spaces between two words; or backslashes at the end. */
const UNIT = /(\\*)(\s+|[^\\]|$)/gu
/** What one backslash has become in JSON that is three strings deep. */
const DEEPEST = 8
const BACKSLASH = String.raw`\\`
const ESCAPE = `${BACKSLASH}{1,${DEEPEST}}`
const BLANK = String.raw`[\s\p{Z}]`
/** RE2 allows no more, and writes each repeat out. */
const MOST_REPEATS = 1000
const WIDEST_GAP = 100
/** Cases of a letter that `toUpperCase` and `toLowerCase` do not lead to. */
const OTHER_CASES = [
  ['i', 'I', 'İ', 'ı'],
  ['σ', 'Σ', 'ς'],
]

/** One pattern for each word or "quoted phrase". */
export function searchPatterns(query: string): string[] {
  const terms = [...query.normalize('NFC').matchAll(PHRASE_OR_WORD)].map(([word, phrase]) => phrase?.trim() ?? word)
  const gap = Math.min(WIDEST_GAP, Math.ceil(MOST_REPEATS / query.split(/\s+/).length))
  return [...new Set(terms)].map((term) => termPattern(term, gap))
}

function termPattern(term: string, gap: number): string {
  return term.replace(UNIT, (unit: string, run: string, sign: string, index: number) => {
    // One repeat takes the typed backslashes, and all but the last of those that escape what follows them.
    const most = Math.min(MOST_REPEATS, (run.length + 1) * DEEPEST - 1)
    const backslashes = `${BACKSLASH}{${run.length},${most}}`
    if (sign === '"' || sign === '/') return backslashes + sign
    const [lead, opener] = run ? [backslashes, BACKSLASH] : ['', ESCAPE]
    if (!sign) return lead
    if (sign.trim()) return `${lead}(?:${spellingsOf(sign, opener).join('|')})`
    // A typed backslash and an escaped space could each take the other's text.
    if (term[index + unit.length] === '\\') return `${lead}${BLANK}{1,${gap}}`
    return `${lead}${space(opener)}${space(ESCAPE)}{0,${gap - 1}}`
  })
}

function space(opener: string): string {
  return `(?:${BLANK}|${opener}(?:[nrt]|u00a0|u3000))`
}

/** As it is, and as JSON escapes it, even inside a string of other JSON. No two differ only in case. */
function spellingsOf(character: string, opener: string): string[] {
  const cases = OTHER_CASES.find((group) => group.includes(character)) ?? [
    ...new Set([character, character.toLowerCase(), character.toUpperCase()]),
  ]
  const letters = cases.filter((text) => [...text].length === 1)
  const escapable = cases.filter((text) => /[^\w]/.test(text)).flatMap((text) => [text, text.normalize('NFD')])
  return [
    `[${letters.map(literal).join('')}]`,
    ...cases.filter((text) => !letters.includes(text)),
    ...new Set(escapable.map((text) => escaped(text, opener).toLowerCase())),
  ]
}

/** For use between square brackets. */
function literal(letter: string): string {
  return letter.replace(/[[\]^-]/, '\\$&').replace('\0', '\\x00')
}

function escaped(text: string, opener: string): string {
  const unitPattern = (unit: string, index: number): string =>
    /\w/.test(unit) ? unit : `${index === 0 ? opener : ESCAPE}u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  return text.split('').map(unitPattern).join('')
}

const BEFORE = 30
const AFTER = 160
/** How much stored text around a match is enough for an excerpt, at up to 12 characters for an escaped one. */
export const EXCERPT_REACH = { before: BEFORE * 12 + 12, after: AFTER * 12 + 12 }

/** One line around the first match, with every match in it marked. */
export function excerptOf(text: string, patterns: string[], isJson: boolean): TextPart[] {
  const anyTerm = new RegExp(`(${patterns.join('|')})`, 'iu')
  const readable = isJson ? decodeEscapes(text) : text
  const line = (anyTerm.test(readable) ? readable : text).replace(/\s+/g, ' ').trim()
  const start = Math.max(0, line.search(anyTerm))
  const [before, after] = [[...line.slice(0, start)], [...line.slice(start)]]
  const shown = [
    before.length > BEFORE
      ? `…${before
          .slice(-BEFORE)
          .join('')
          .replace(/^\S{0,12} /, '')}`
      : before.join(''),
    ...after.slice(0, AFTER),
    after.length > AFTER ? '…' : '',
  ].join('')
  return shown
    .split(anyTerm)
    .map((part, index) => ({ text: part, marked: index % 2 === 1 }))
    .filter((part) => part.text)
}

/** For a piece of JSON, which cannot be parsed. */
function decodeEscapes(text: string): string {
  const decode = (_: string, hex?: string, sign = ''): string =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : sign.replace(/[nrt]/, ' ')
  return text.replace(/\\{1,8}u([\da-f]{4})|\\(["\\/nrt])/gi, decode).normalize('NFC')
}
