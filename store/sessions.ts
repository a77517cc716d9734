import type { Severity } from './finding.ts'
import type { Timed } from './span.ts'
import type { TurnSummary } from './turn.ts'

export interface Sessions {
  /** Flagged sessions first, worst severity on top, then the newest. */
  list(query: SessionQuery): Promise<SessionPage>
  /** Without a project, the session of that id that was active last. */
  get(sessionId: string, project?: string): Promise<SessionDetail | null>
}

export interface SessionQuery {
  project?: string | undefined
  withOtherTraces: boolean
  limit: number
  offset: number
}

export interface SessionSummary extends Timed {
  project: string
  sessionId: string
  userId: string | null
  /** The name and the start of the input of its first turn. */
  name: string
  input: string | null
  turns: number
  inputTokens: number | null
  outputTokens: number | null
  costUsd: number | null
  /** Leaves out the findings of muted issues, and those marked wrong. */
  flags: { rule: string; severity: Severity; findings: number }[]
}

export interface SessionPage {
  sessions: SessionSummary[]
  total: number
  flagged: number
}

export interface SessionDetail {
  session: SessionSummary
  /** With the number of findings that flag each, and the worst of their severities. */
  turns: (Omit<TurnSummary, 'input' | 'output'> & { findings: number; severity: Severity | null })[]
}
