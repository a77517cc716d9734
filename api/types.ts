// What the routes answer with. The web app imports nothing else of the server's.
import type { Span, Timed } from '../store/span.ts'

export type { Finding, Severity } from '../store/finding.ts'
export type { Json } from '../store/json.ts'
export type { SpanKind } from '../store/span.ts'
export type { SqlResult } from '../store/sql.ts'
export type { ProjectSummary, SessionDetail, SessionPage, SessionSummary, TurnDetail } from '../store/telemetry.ts'

export interface Health {
  status: 'ok'
  pendingTurns: number
}

export interface ApiError {
  error: string
  hint: string
}

export type SpanDetail = Omit<Span, 'startNs' | 'endNs'> & Timed
