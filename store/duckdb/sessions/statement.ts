import type { DuckDBConnection } from '@duckdb/node-api'
import { type Bind, built } from '../../statement.ts'
import { select } from '../rows.ts'

export function selectBuilt<Row>(connection: DuckDBConnection, build: (bind: Bind) => string): Promise<Row[]> {
  return select(connection, ...built(build))
}

/** By way of text, since a whole number is bound as a BIGINT, which not all of them fit. */
export function double(bind: Bind, value: number): string {
  return `${bind(String(value))}::DOUBLE`
}
