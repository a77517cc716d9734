import type { DuckDBConnection } from '@duckdb/node-api'
import { type Parameters, select } from '../rows.ts'

/** Gives the placeholder that stands for a value. */
export type Bind = (value: Parameters[string]) => string

/** For SQL that is put together from optional parts, each of which brings its own parameters. */
export function selectBuilt<Row>(connection: DuckDBConnection, build: (bind: Bind) => string): Promise<Row[]> {
  const values: Parameters[string][] = []
  const sql = build((value) => `$p${values.push(value)}`)
  return select(connection, sql, Object.fromEntries(values.map((value, index) => [`p${index + 1}`, value])))
}

/** By way of text, since a whole number is bound as a BIGINT, which not all of them fit. */
export function double(bind: Bind, value: number): string {
  return `${bind(String(value))}::DOUBLE`
}

type Condition = string | false | undefined

export function allOf(conditions: Condition[]): string {
  return `(${conditions.filter(Boolean).join(' AND ') || 'true'})`
}

export function anyOf(conditions: Condition[]): string {
  return `(${conditions.filter(Boolean).join(' OR ') || 'false'})`
}
