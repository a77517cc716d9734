import { type RawSearch, type Search, textOf } from '../search.ts'

export interface SqlSearch extends Search {
  sql?: string | undefined
}

export function readSqlSearch(raw: RawSearch): SqlSearch {
  return { sql: textOf(raw.sql) }
}
