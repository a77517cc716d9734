// What the routes answer with. The web app imports nothing else of the server's.
import type { Delivery } from '../rules/alerts/outbox.ts'
import type { AlertTarget } from '../rules/alerts/targets.ts'
import type { RuleInfo } from '../rules/catalogue.ts'
import type { IssueReport } from '../rules/issues/report.ts'
import type { Issue, IssueState, IssueTotals } from '../store/issues.ts'
import type { Span, Timed } from '../store/span.ts'

export type { RuleInfo } from '../rules/catalogue.ts'
export type { CoverageGap } from '../rules/coverage.ts'
export type { Backtest } from '../rules/custom/backtest.ts'
export type { RuleTuning } from '../rules/rulebook.ts'
export type { Finding, Mark, MarkedFinding, Severity } from '../store/finding.ts'
export type { Issue, IssueState } from '../store/issues.ts'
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

export interface IssueList {
  issues: Issue[]
  counts: Record<IssueState, number>
  totals: IssueTotals
}

/** With what its rule finds, and what to do about that. */
export type IssueDetail = IssueReport & { summary: string; advice: string }

export interface RuleList {
  rules: RuleInfo[]
  /** Set while history is being scanned again. */
  rescan: { done: number; total: number } | null
}

export interface AlertStatus {
  targets: (Pick<AlertTarget, 'name' | 'type' | 'minSeverity' | 'events'> & { project: string | null })[]
  deliveries: Delivery[]
}

export interface AlertTest {
  target: string
  error: string | null
}
