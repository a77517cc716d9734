import type { CaseRow, Trial } from '../data/experiments.ts'
import type { Filter } from './search.ts'
import { CHANGE_TONES, type Change } from './words.ts'

const ORDER = [...Object.keys(CHANGE_TONES), null]
const BY_OUTCOME: Partial<Record<Filter, Trial['outcome']>> = {
  errors: 'error',
  diverged: 'diverged',
  unknown: 'unknown',
}

export function changeIn({ variants }: CaseRow, place: number): Change | null {
  return variants[place]?.change ?? null
}

/** The cases that pass a filter, for the variant at that place and its baseline. The newly broken come first. */
export function casesFor(cases: CaseRow[], place: number, filter: Filter | undefined): CaseRow[] {
  const outcome = filter && BY_OUTCOME[filter]
  const passes = (row: CaseRow): boolean =>
    outcome
      ? [0, place].some((side) => row.variants[side]?.outcomes.includes(outcome))
      : !filter || changeIn(row, place) === filter
  return cases.filter(passes).sort((a, b) => ORDER.indexOf(changeIn(a, place)) - ORDER.indexOf(changeIn(b, place)))
}
