// How much two messages say the same, in any script and with no dictionary.

export interface Wording {
  /** In lower case, with one form for each character. */
  text: string
  /** Equal for texts that differ only in their numbers and punctuation. */
  template: string
  /** The beginnings of its words. In a script without spaces, each pair of characters. */
  terms: string[]
  /** The words with a digit in them. */
  ids: string[]
}

/** From 0 to 1. */
export type Likeness = (first: Wording, second: Wording) => number

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`
const WORD = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+`, 'gu')
const STEM = 5
/** Less than this is an answer or a nod, and no request. */
const MIN_TERMS = 3

export function readWording(raw: string): Wording {
  const text = raw.normalize('NFKC').toLowerCase().replaceAll('’', "'").replace(/\s+/g, ' ').trim()
  const words = [...text.matchAll(WORD)]
  const isId = (word: string): boolean => /\p{Nd}/u.test(word)
  return {
    text,
    template: words.map(([word]) => (isId(word) ? '#' : word)).join(' '),
    terms: words.flatMap(([word, unspaced]) => (unspaced ? pairsOf(word) : isId(word) ? word : stemOf(word))),
    ids: words.map(([word]) => word).filter(isId),
  }
}

/** People leave accents out when they type in haste. */
function stemOf(word: string): string {
  if (/^[a-z]*$/.test(word)) return word.slice(0, STEM)
  return word
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .slice(0, STEM)
}

function pairsOf(run: string): string[] {
  const characters = [...run]
  return characters.length < 2 ? characters : characters.slice(1).map((second, index) => characters[index] + second)
}

/** Dice's coefficient. A term counts for less the more sessions have it, which sees past stop words and boilerplate. */
export function createLikeness(sessions: Wording[][]): Likeness {
  const having = new Map<string, number>()
  for (const messages of sessions)
    for (const term of new Set(messages.flatMap(({ terms }) => terms))) having.set(term, (having.get(term) ?? 0) + 1)
  const weightOf = (term: string): number =>
    Math.log((sessions.length + 1) / (having.get(term) ?? 1)) * (term.length > 3 || !/^[a-z]+$/.test(term) ? 1 : 0.5)
  const weigh = (terms: Iterable<string>): number => [...terms].reduce((sum, term) => sum + weightOf(term), 0)

  return (first, second) => {
    const [a, b] = [new Set(first.terms), new Set(second.terms)]
    if (Math.min(a.size, b.size) < MIN_TERMS || isAboutAnother(first, second)) return 0
    return (2 * weigh([...a].filter((term) => b.has(term)))) / (weigh(a) + weigh(b))
  }
}

/** The same request for another thing: a new number, or the same sentence with one word changed. */
function isAboutAnother(first: Wording, second: Wording): boolean {
  if (first.ids.length > 0 && second.ids.some((id) => !first.ids.includes(id))) return true
  if (first.terms.length !== second.terms.length) return false
  const changed = first.terms.flatMap((term, index) => (term === second.terms[index] ? [] : [index]))
  // A word of two characters in a script without spaces is in three pairs.
  return changed.length > 0 && (changed.at(-1) ?? 0) - (changed[0] ?? 0) < 3
}
