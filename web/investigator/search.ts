import { numberOf, type RawSearch, type Search } from '../search.ts'

export interface InvestigatorSearch extends Search {
  /** Of the runs. */
  page?: number | undefined
}

export function readInvestigatorSearch(raw: RawSearch): InvestigatorSearch {
  const page = numberOf(raw.page) ?? 1
  return { page: Number.isSafeInteger(page) && page > 1 ? page : undefined }
}
