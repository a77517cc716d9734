import type { Dialect } from './dialects.ts'
import type { Json } from './json.ts'

/** The one way in for SQL that we did not write: a single read-only statement over the documented views. */
export interface SqlDoor {
  dialect: Dialect
  /** The views that can be read, with the database's own names for their types. */
  schema(): Promise<ViewSchema[]>
  /** Rejects with a `SqlError`. The signal stops the query, which frees its slot. */
  run(sql: string, signal?: AbortSignal): Promise<SqlResult>
  /** The views that a statement names. Rejects with a `SqlError` if it is not allowed. */
  viewsIn(sql: string): Promise<string[]>
  /** For rules: the views hold only these turns and their sessions, and no verdict on them can be read. */
  runOnTurns(sql: string, turnIds: string[], caller: 'engine' | 'user'): Promise<SqlResult>
}

export interface ViewSchema {
  name: string
  description: string
  columns: { name: string; type: string; description: string | null }[]
}

export interface SqlResult {
  columns: string[]
  rows: Json[][]
  /** The result went past the cap on rows or bytes, and these are its first rows. */
  truncated: boolean
}

export interface SqlLimits {
  statementLength: number
  rows: number
  bytes: number
  timeMs: number
  /** Shorter, since all scanning waits for a rule. */
  ruleTimeMs: number
  running: number
  waiting: number
}

export const SQL_LIMITS: SqlLimits = {
  statementLength: 100_000,
  rows: 10_000,
  bytes: 10_000_000,
  timeMs: 10_000,
  ruleTimeMs: 3000,
  // Node has four threads for database calls. That leaves one for ingest and one for the engine.
  running: 2,
  waiting: 32,
}

export class SqlError extends Error {
  readonly hint: string
  readonly reason: 'invalid' | 'timeout' | 'busy'

  constructor(message: string, hint: string, reason: SqlError['reason'] = 'invalid') {
    super(message)
    this.hint = hint
    this.reason = reason
  }
}
