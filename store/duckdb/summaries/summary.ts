import type { DuckDBConnection } from '@duckdb/node-api'

/** A table that is a function of the turns. Ingest never touches it: it is brought up to date when it is wanted. */
export interface Summary {
  table: string
  /** An expression whose value changes with whatever else it depends on, besides the revision and the number of turns. */
  stamp?: string
  /** Makes it right again, given the revision that it was last right for. It runs in a transaction. */
  update(connection: DuckDBConnection, since: number): Promise<void>
}

/** Some rows of internal.turns, and a condition on `revision` that holds for them and for their calls. */
export interface Chosen {
  /** It has the column `key`, by which they are to be summed up. */
  turns: string
  near: string
}
