import type { Clause } from './clauses.ts'
import type { Reason } from './reading.ts'
import { phraseOf } from './tokens.ts'

// The filter has no "not" and no "or". What they may govern is refused, and in doubt too much rather than too little.

const isBut = ({ tokens }: Clause): boolean => phraseOf(tokens) === 'but'
const isEvery = ({ tokens }: Clause): boolean => /^(all|any|every)(thing|one|body)?\b/.test(phraseOf(tokens))
const familyOf = ({ kind }: Clause): string => (kind === 'time' || kind === 'sort' ? kind : 'other')

/** Marks the clauses that must not be applied. */
export function refuseLogic(clauses: Clause[]): void {
  const refuse = (from: number, to: number, reason: Reason): void => {
    for (const clause of clauses.slice(from, to + 1)) clause.refused ??= reason
  }
  clauses.forEach((clause, index) => {
    if (clause.kind === 'not' || (isBut(clause) && meansExcept(clauses, index))) {
      // With nothing after it, as in "errors: none", it is about what came before.
      const end = reach(clauses, index, 1)
      refuse(end > index ? index : reach(clauses, index, -1), end, 'negation')
    }
    if (clause.kind === 'late-not') refuse(reach(clauses, index, -1), index, 'negation')
    if (clause.kind === 'opposite') refuse(index, index, 'negation')
  })
  clauses.forEach(({ kind, refused, tokens }, index) => {
    if (kind !== 'or' || refused) return
    refuse(phraseOf(tokens) === 'either' ? index : reach(clauses, index, -1), reach(clauses, index, 1), 'or')
  })
}

/** "Flagged but under 5 s" only joins. "Everything but loops" and "errors but refunds" may not. */
function meansExcept(clauses: Clause[], index: number): boolean {
  const next = clauses.slice(index + 1).find(({ kind }) => kind !== 'filler')
  return next?.kind === 'name' || next?.kind === 'time' || clauses.slice(0, index).some(isEvery)
}

/**
 * The farthest clause that a word governs in one direction. Times, orders and all other conditions are three families,
 * and it stops where the family changes: "without errors or loops yesterday" is still about yesterday.
 */
function reach(clauses: Clause[], index: number, step: 1 | -1): number {
  let [farthest, family] = [index, '']
  for (let at = index + step; ; at += step) {
    const clause = clauses[at]
    if (!clause || (family && isBut(clause))) return farthest
    if (clause.kind === 'filler') continue
    if (clause.meanings.length > 0) {
      const isJoined = clauses[farthest]?.kind === 'or' && farthest !== index
      if (family && family !== familyOf(clause) && !isJoined) return farthest
      family = familyOf(clause)
    }
    farthest = at
  }
}
