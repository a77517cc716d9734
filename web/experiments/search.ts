import { flagOf, numberOf, type RawSearch, type Search, textOf } from '../search.ts'

export interface ExperimentsSearch extends Search {
  /** The form is open. The other keys fill it in. */
  new?: true | undefined
  dataset?: string | undefined
  prompt?: string | undefined
  /** Of the prompt. */
  version?: number | undefined
}

export function readExperimentsSearch(raw: RawSearch): ExperimentsSearch {
  return {
    new: flagOf(raw.new),
    dataset: textOf(raw.dataset),
    prompt: textOf(raw.prompt),
    version: numberOf(raw.version),
  }
}
