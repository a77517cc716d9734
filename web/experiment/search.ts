import { numberOf, oneOf, type RawSearch, type Search, textOf } from '../search.ts'

export const FILTERS = ['broken', 'fixed', 'flaky', 'failing', 'errors', 'diverged', 'unknown'] as const
export type Filter = (typeof FILTERS)[number]

export interface ExperimentSearch extends Search {
  /** Which cases are listed. */
  show?: Filter | undefined
  /** The place of the variant that stands beside the baseline. */
  variant?: number | undefined
  case?: string | undefined
}

export function readExperimentSearch(raw: RawSearch): ExperimentSearch {
  return { show: oneOf(FILTERS, raw.show), variant: numberOf(raw.variant), case: textOf(raw.case) }
}
