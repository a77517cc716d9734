export const SEVERITIES = ['low', 'medium', 'high'] as const
export type Severity = (typeof SEVERITIES)[number]

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(floor)
}

/** 0 where nothing of that kind was wasted, and null where something was but the telemetry does not say how much. */
export interface Wasted {
  wastedMs: number | null
  wastedTokens: number | null
  wastedUsd: number | null
}

export interface Finding extends Wasted {
  project: string
  turnId: string
  /** Stays the same as the turn grows. */
  findingId: string
  /** The fingerprint of its cause. */
  issueId: string
  rule: string
  severity: Severity
  /** The issue in a plain sentence. */
  title: string
  tool: string | null
  message: string
  spanIds: string[]
  /** Tells apart calls that share a span, as those recovered from messages do. */
  callIds: string[]
  /** What all the turn's findings wasted together. What two of them both saw is in here once. */
  turnWastedMs: number | null
  turnWastedTokens: number | null
  turnWastedUsd: number | null
  /** The model that found it, in which case `rule` is the kind of failure. Null for a rule's finding. */
  model: string | null
}

export const MARKS = ['right', 'wrong'] as const
/** A person's verdict on a finding. */
export type Mark = (typeof MARKS)[number]

export type MarkedFinding = Finding & { mark: Mark | null }
