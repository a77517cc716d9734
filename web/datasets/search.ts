import { flagOf, type RawSearch, readSearch, type Search } from '../search.ts'

export interface DatasetsSearch extends Search {
  /** The dialog for a new dataset is open. */
  new?: true | undefined
}

export function readDatasetsSearch(raw: RawSearch): DatasetsSearch {
  return { ...readSearch(raw), new: flagOf(raw.new) }
}
