import type { Chrono } from 'chrono-node'
import { type Clause, clausesOf } from './clauses.ts'
import { refuseLogic } from './logic.ts'
import { calendarOf } from './moments.ts'
import { doubtMoney } from './money.ts'
import type { KnownNames } from './names.ts'
import { type Clock, combine, type Filter, type Reading, type Reason } from './reading.ts'
import { tokensOf } from './tokens.ts'

export interface Context extends Clock {
  names: KnownNames
  chrono: Chrono
}

export const MAX_CHOICES = 6

/** Pure. Every word ends up in the filter, is named as unread, or is one that asks for nothing, such as "the". */
export function readWords(typed: string, { names, chrono, ...clock }: Context): Reading {
  const text = typed.normalize('NFC')
  const clauses = clausesOf(tokensOf(text), names, calendarOf(clock, chrono))
  refuseLogic(clauses)
  doubtMoney(clauses)

  let filter: Filter = {}
  const runs: { reason: Reason; first: Clause; last: Clause }[] = []
  let previous: Clause | undefined
  for (const clause of clauses) {
    if (clause.kind === 'filler' && !clause.refused) continue
    const [meaning, rival] = clause.meanings
    const isOpen = rival || clause.isDoubtful
    const combined = meaning && !isOpen && !clause.refused ? combine(filter, meaning) : undefined
    const reason = clause.refused ?? (isOpen ? 'ambiguous' : meaning ? 'conflict' : 'unknown')
    const run = runs.at(-1)
    if (combined) filter = combined
    else if (run && run.last === previous && run.reason === reason && reason !== 'ambiguous') run.last = clause
    else runs.push({ reason, first: clause, last: clause })
    previous = clause
  }
  const unread = runs.map(({ reason, first, last }) => ({
    words: text.slice(first.tokens[0]?.start, last.tokens.at(-1)?.end),
    reason,
    choices: reason === 'ambiguous' ? first.meanings.slice(0, MAX_CHOICES) : [],
  }))
  return { filter, unread }
}
