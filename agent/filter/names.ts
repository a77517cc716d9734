import type { Names } from '../../store/sessions.ts'
import type { Filter } from './reading.ts'
import type { Token } from './tokens.ts'
import { FILLER } from './vocabulary.ts'

export type KnownNames = Names & { rule: string[] }
type Kind = keyof KnownNames

export interface NameMatch {
  filters: Filter[]
  /** The words are all of the name, and not just a part. */
  isWhole: boolean
  /** One word that only shares a root with the name, as "booking" does with `book_seat`, and "setting" with `set_seat`. */
  isLoose: boolean
}

const KINDS: Kind[] = ['tool', 'model', 'project', 'rule', 'user']

/** The runs of letters and digits in a text. The store finds users by these. */
export function piecesOf(text: string): string[] {
  return text.normalize('NFC').match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
}

/** It need not be English, only the same for a word and its plural. */
function stem(word: string): string {
  return word.length < 4
    ? word
    : word
        .replace(/ies$/, 'y')
        .replace(/(?<!s)s$/, '')
        .replace(/ie$/, 'y')
        .replace(/(?<=s|x|ch|sh)e$/, '')
}

/** `issueRefunds`, `issue_refund` and "Issue refund" come out the same. A person's name has no plural. */
function partsOf(text: string, kind: Kind): string[] {
  const parts = piecesOf(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase())
  return kind === 'user' ? parts : parts.map(stem)
}

/** The same for a verb and what is made of it: "cancel", "cancelled" and "cancellation". */
function rootOf(singular: string): string {
  return singular
    .replace(/(?<=.{3})(?:ication|ied)$/, 'y')
    .replace(/(?<=.{3})(?:ing|ed|ment|ion|al)$/, '')
    .replace(/(?<=.{3})e$/, '')
    .replace(/(?<=.{4})at$/, '')
    .replace(/(?<=..)(\p{L})\1$/u, '$1')
}

const rootsOf = (text: string): string => ` ${partsOf(text, 'tool').map(rootOf).join(' ')} `

/** Gives the names that some words fit best: spelt just so, else as a whole, else as a part or by its roots. */
export function nameFinder(names: KnownNames): (tokens: Token[]) => NameMatch | undefined {
  const entries = KINDS.flatMap((kind) =>
    names[kind].map((name) => {
      const parts = partsOf(name, kind)
      return {
        kind,
        name,
        joined: parts.join(''),
        spaced: ` ${parts.join(' ')} `,
        roots: kind === 'tool' ? rootsOf(name) : '',
      }
    }),
  )

  function find(tokens: Token[], cue?: Kind): NameMatch | undefined {
    const typed = tokens
      .map(({ text, quoted }) => (quoted ? text.slice(1, -1) : text))
      .join(' ')
      .replace(/['’]s$/, '')
    // Punctuation between words is no part of a name, and a bare number is seldom one.
    if (tokens.some(({ text }) => piecesOf(text).length === 0) || (!cue && !/\p{L}/u.test(typed))) return undefined
    const isDistinctive = piecesOf(typed.toLowerCase()).some(
      (word) => /\p{L}{3}|\p{Lo}{2}|\p{L}\d|\d\p{L}/u.test(word) && !FILLER.test(word),
    )
    const [asUser, asOther] = (['user', 'tool'] as const).map((kind) => {
      const parts = partsOf(typed, kind)
      return { joined: parts.join(''), spaced: ` ${parts.join(' ')} ` }
    })
    const wanted = (kind: Kind): typeof asUser => (kind === 'user' ? asUser : asOther)
    const pool = cue ? entries.filter(({ kind }) => kind === cue) : entries
    const same = pool.filter(({ kind, joined }) => joined === wanted(kind)?.joined)
    // Spelling decides only between names of one kind.
    const best = same.filter(
      (one) => one.name === typed || !same.some(({ kind, name }) => kind === one.kind && name === typed),
    )
    const roots = rootsOf(typed)
    const hasWords = ({ kind, spaced }: (typeof entries)[number]): boolean =>
      (!!cue || kind !== 'rule') && spaced.includes(wanted(kind)?.spaced ?? '')
    const fitting =
      best.length > 0 || !(cue || isDistinctive)
        ? best
        : pool.filter((one) => hasWords(one) || one.roots.includes(roots))
    if (fitting.length === 0) return undefined
    const isWhole = best.length > 0
    const isLoose = !isWhole && tokens.length === 1 && !fitting.some(hasWords)
    return { filters: fitting.map(({ kind, name }) => ({ [kind]: name })), isWhole, isLoose }
  }

  return (tokens) => {
    const kindAt = (index: number): Kind | undefined =>
      tokens.length > 1 ? KINDS.find((kind) => kind === tokens.at(index)?.word) : undefined
    const [before, after] = [kindAt(0), kindAt(-1)]
    const plain = tokens.some(({ quoted }) => quoted) ? undefined : find(tokens)
    if (plain?.isWhole) return plain
    // "Tool errors" are not the calls of a tool that has "error" in its name.
    const cued = (before && find(tokens.slice(1), before)) || (after && find(tokens.slice(0, -1), after))
    return cued ?? plain
  }
}
