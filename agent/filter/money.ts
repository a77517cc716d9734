import type { Clause } from './clauses.ts'
import { phraseOf } from './tokens.ts'

const COST_WORD = /\b(cost(s|ing|lier)?|cheaper|expensive)\b/
const SESSION = /^(session|conversation|chat|trace|run)s?$/

const isMoney = ({ kind, meanings: [meaning] }: Clause): boolean =>
  kind === 'amount' && (meaning?.minCostUsd ?? meaning?.maxCostUsd) !== undefined
const isThing = ({ kind }: Clause): boolean => kind === 'name' || kind === 'unknown' || kind === 'text'
const saysCost = ({ kind, tokens }: Clause): boolean =>
  (kind === 'filler' || kind === 'amount') && COST_WORD.test(phraseOf(tokens))
const isSession = ({ tokens }: Clause): boolean => SESSION.test(phraseOf(tokens))

/** In "refunds over $100" the sum may be the refund's. It is the session's cost only where nothing else can own it. */
export function doubtMoney(clauses: Clause[]): void {
  clauses.forEach((clause, index) => {
    if (!isMoney(clause) || saysCost(clause)) return
    const after = clauses.slice(index + 1, index + 3)
    if (/^in costs?$/.test(phraseOf(after.flatMap(({ tokens }) => tokens)))) return
    const owner = clauses.slice(0, index).findLast((one) => isThing(one) || isSession(one) || saysCost(one)) ?? after[0]
    if (owner && isThing(owner)) clause.isDoubtful = true
  })
}
