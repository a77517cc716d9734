import { COUNT_BOUND, OR_SO, QUANTITY, readAmount } from './amounts.ts'
import type { Calendar } from './moments.ts'
import { type KnownNames, nameFinder } from './names.ts'
import type { Filter, Reason } from './reading.ts'
import { readTime } from './times.ts'
import { phraseOf, type Token } from './tokens.ts'
import { FILLER, FILLER_NOUN, LATE_NEGATION, NEGATION, OPPOSITE, OR, readVocabulary, TEXT_CUE } from './vocabulary.ts'

type Condition = 'time' | 'sort' | 'amount' | 'word' | 'name' | 'text'
type Kind = Condition | 'filler' | 'unknown' | 'not' | 'late-not' | 'opposite' | 'or'

/** Words in a row that mean one thing. */
export interface Clause {
  kind: Kind
  tokens: Token[]
  /** More than one where it is ambiguous. */
  meanings: Filter[]
  /** Even its only meaning is offered, and not applied. */
  isDoubtful?: boolean
  /** Why it must not be applied. */
  refused?: Reason
}

const LONGEST = 12
const MARKERS: [Kind, RegExp][] = [
  ['not', NEGATION],
  ['late-not', LATE_NEGATION],
  ['or', OR],
  ['filler', FILLER],
]
/** These hold a negation, an amount or a time, and mean something else. */
const LOOKALIKE = /^at least$|^(?:\S+ ){1,2}[\d.]+ ?m tokens$/
const NOT_THE_LATEST = /^(?:next|coming|every|each) (.+)$/

/** Cuts the tokens into clauses, taking the longest that can be read at each place. */
export function clausesOf(tokens: Token[], names: KnownNames, calendar: Calendar): Clause[] {
  const findName = nameFinder(names)

  function read(run: Token[]): Clause | undefined {
    const clause = (kind: Kind, ...meanings: Filter[]): Clause => ({ kind, tokens: run, meanings })
    const [phrase, [first]] = [phraseOf(run), run]
    if (run.length === 1 && first?.quoted) return clause('text', { q: `"${first.text.slice(1, -1).trim()}"` })
    if (phrase === '-' && tokens.some(({ start }) => start === first?.end)) return clause('not')
    const marker = MARKERS.find(([, pattern]) => pattern.test(phrase))
    if (marker) return clause(marker[0])
    const amount = readAmount(phrase)
    if (amount) return clause('amount', amount)

    const [time, word] = [readTime(phrase, calendar), readVocabulary(phrase, names.rule)]
    const name = run.slice(0, -1).some(({ pause }) => pause) || hidesMeaning(run) ? undefined : findName(run)
    const known = time ?? word
    if (known) {
      // A tool can be called "retry", and a user "April".
      const rivals = name?.isWhole ? name.filters.filter(({ rule }) => !rule || rule !== known.rule) : []
      return clause(time ? 'time' : known.sort ? 'sort' : 'word', known, ...rivals)
    }
    if (OPPOSITE.test(phrase) && !name?.isWhole) return clause('opposite')
    if (name) return { ...clause('name', ...name.filters), isDoubtful: name.isLoose }
    const [, day] = NOT_THE_LATEST.exec(phrase) ?? []
    return LOOKALIKE.test(phrase) || (day && readTime(`on ${day}`, calendar)) ? clause('unknown') : undefined
  }

  /** "Tool errors" and "user not" are not about a name that merely has that word in it. */
  function hidesMeaning(run: Token[]): boolean {
    const hasOwn = ({ word }: Token): boolean =>
      NEGATION.test(word) || OR.test(word) || !!readVocabulary(word, names.rule)
    return run.length > 1 && run.some(hasOwn) && !findName(run)?.isWhole
  }

  function longestAt(index: number): Clause {
    for (let end = Math.min(tokens.length, index + LONGEST); end > index; end--) {
      const clause = read(tokens.slice(index, end))
      if (clause) return clause
    }
    return { kind: 'unknown', tokens: tokens.slice(index, index + 1), meanings: [] }
  }

  /** After "mentioning", words are text up to the first that joins or limits them. */
  function textAt(index: number): Clause | undefined {
    const cue = tokens[index]?.word ?? ''
    let start = index + 1
    while (start < tokens.length - 1 && /^(an?|the|words?|text|phrase)$/.test(tokens[start]?.word ?? '')) start++
    const first = tokens[start]
    if (!TEXT_CUE.test(cue) || !first || (cue === 'about' && /^[\d$]/.test(first.word))) return undefined
    if (first.quoted) return { kind: 'filler', tokens: tokens.slice(index, start), meanings: [] }
    let end = start + 1
    while (end < tokens.length && !tokens[end - 1]?.pause) {
      const next = longestAt(end)
      if (!['unknown', 'name', 'word'].includes(next.kind) || TEXT_CUE.test(phraseOf(next.tokens))) break
      end += next.tokens.length
    }
    const q = tokens
      .slice(start, end)
      .map(({ text }) => text)
      .join(' ')
    return { kind: 'text', tokens: tokens.slice(index, end), meanings: [{ q }] }
  }

  /** What is counted belongs to its number: "more than 5 errors" does not ask for every session with an error. */
  function countAt(index: number): Clause | undefined {
    const phrase = (from: number, length: number): string => phraseOf(tokens.slice(from, from + length))
    const bound = [6, 5, 4, 3, 2, 1].find((length) => COUNT_BOUND.test(phrase(index, length)))
    if (!bound && !QUANTITY.test(phrase(index, 1))) return undefined
    const start = index + (bound ?? 1)
    let [end, isComplete] = [start, !bound]
    while (end < tokens.length && !tokens[end - 1]?.pause && !TEXT_CUE.test(phrase(end, 1))) {
      const next = longestAt(end)
      if (FILLER_NOUN.test(phraseOf(next.tokens))) isComplete = true
      else if (isComplete || !['unknown', 'name', 'word'].includes(next.kind)) break
      end += next.tokens.length
    }
    if (end === start) return undefined
    if (OR_SO.test(phrase(end, 2))) end += 2
    return { kind: 'unknown', tokens: tokens.slice(index, end), meanings: [] }
  }

  const clauses: Clause[] = []
  for (let index = 0; index < tokens.length; ) {
    const longest = longestAt(index)
    const clause =
      (longest.tokens.length === 1 && textAt(index)) || (longest.meanings.length === 0 && countAt(index)) || longest
    clauses.push(clause)
    index += clause.tokens.length
  }
  return clauses
}
