import { readWording } from '../../agent/investigator/picks/likeness.ts'
import { stableId } from '../../store/ids.ts'
import type { Case } from '../case.ts'

/** Dice's coefficient of two inputs' words, from which they are one request. */
const ALIKE = 0.85

export interface Variation {
  one: Case
  /** It has tool results of its own, which can make a new case of the same words. */
  hasOwnResults: boolean
}

/**
 * Keeps the variations that ask something new. Two cases are the same when they follow the same conversation with
 * nearly the same words. Case, accents, punctuation, word order and the digits of numbers make no difference.
 */
export function withoutDuplicates(variations: Variation[], existing: Case[]): Case[] {
  const seen = existing.map(markOf)
  return variations.flatMap(({ one, hasOwnResults }) => {
    const mark = markOf(one)
    const isSame = (other: Mark): boolean =>
      other.history === mark.history &&
      likeness(other.terms, mark.terms) >= ALIKE &&
      (!hasOwnResults || resultsOf(other.one) === resultsOf(one))
    if (seen.some(isSame)) return []
    seen.push(mark)
    return one
  })
}

type Mark = { one: Case; history: string; terms: Set<string> }

function markOf(one: Case): Mark {
  const { terms, text } = readWording(one.input)
  const masked = terms.map((term) => (/\p{Nd}/u.test(term) ? '#' : term))
  // A system note, such as the time, is no part of what was asked.
  const history = stableId(JSON.stringify(one.history.filter(({ role }) => role !== 'system')))
  return { one, history, terms: new Set(masked.length > 0 ? masked : [text]) }
}

function likeness(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((term) => b.has(term)).length) / (a.size + b.size)
}

function resultsOf({ recorded }: Case): string {
  const results = recorded.flatMap((step) => (step.role === 'tool' ? [[step.tool, step.result, !!step.failed]] : []))
  return [...new Set(results.map((result) => readWording(JSON.stringify(result)).template))].join('\n')
}
