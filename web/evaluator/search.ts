import { numberOf, oneOf, type RawSearch, readSearch, type Search } from '../search.ts'

export const LISTED = ['fail', 'pass', 'unknown', 'error'] as const

export interface EvaluatorSearch extends Search {
  version?: number | undefined
  verdict?: (typeof LISTED)[number] | undefined
  page?: number | undefined
}

function countOf(value: unknown): number | undefined {
  const number = numberOf(value) ?? 0
  return Number.isInteger(number) && number >= 1 && number <= 1e6 ? number : undefined
}

export function readEvaluatorSearch(raw: RawSearch): EvaluatorSearch {
  return {
    ...readSearch(raw),
    version: countOf(raw.version),
    verdict: oneOf(LISTED, raw.verdict),
    page: countOf(raw.page),
  }
}
