// What a person types into a search box, as regular expressions that RE2 and JavaScript read alike.
// They are matched without regard to case, against text in NFC.

export interface TextPart {
  text: string
  marked: boolean
}

/** Quotes make a phrase only around whole words. Anywhere else they are text. */
const PHRASE_OR_WORD = /(?<!\S)["“„«「]([^"“”»」]*[^\s"“”»」])\s*["“”»」](?!\S)|\S+/g
const SPACE = String.raw`(?:[\s\p{Z}]|\\+[nrt]|\\+u00a0|\\+u3000)+`
/** Cases of a letter that `toUpperCase` and `toLowerCase` do not lead to. */
const OTHER_CASES = [
  ['i', 'I', 'İ', 'ı'],
  ['σ', 'Σ', 'ς'],
]

/** One pattern for each word or "quoted phrase". */
export function searchPatterns(query: string): string[] {
  const terms = [...query.normalize('NFC').matchAll(PHRASE_OR_WORD)].map(([word, phrase]) => phrase?.trim() ?? word)
  return [...new Set(terms)].map((term) => term.split(/\s+/).map(wordPattern).join(SPACE))
}

function wordPattern(word: string): string {
  return [...word].map((character) => `(?:${[...new Set(spellingsOf(character))].join('|')})`).join('')
}

/** As it is, and as JSON escapes it, even inside a string of other JSON. */
function spellingsOf(character: string): string[] {
  if (character === '\\') return [String.raw`\\+`]
  if (character === '"' || character === '/') return [String.raw`\\*${character}`]
  const cases = OTHER_CASES.find((group) => group.includes(character)) ?? [
    character,
    character.toLowerCase(),
    character.toUpperCase(),
  ]
  const escapable = cases.filter((text) => /[^\w]/.test(text))
  return [...cases.map(literal), ...escapable.flatMap((text) => [escaped(text), escaped(text.normalize('NFD'))])]
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\]^{|}]/g, '\\$&').replaceAll('\0', '\\x00')
}

function escaped(text: string): string {
  const unitPattern = (unit: string): string =>
    /\w/.test(unit) ? unit : String.raw`\\+u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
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
  return text.replace(/\\+u([\da-f]{4})|\\(["\\/nrt])/gi, decode).normalize('NFC')
}
