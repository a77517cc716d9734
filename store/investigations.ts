import type { Finding } from './finding.ts'
import type { Json } from './json.ts'

/** What a model has read, found and reported. These are records: no rescan changes them. */
export interface Investigations {
  /** When each project's latest closed turn arrived. In the project of `only`, just that agent's count. */
  arrivals(only: AgentOf): Promise<{ project: string; arrivedAt: number }[]>
  /** The open and regressed issues that no report explains since they began or came back, by impact, with when their latest turn arrived. */
  unexplained(except?: AgentOf): Promise<{ project: string; issueId: string; arrivedAt: number }[]>
  /** Those of these turns that a model judged, and found nothing in. */
  foundHealthy(turnIds: string[]): Promise<string[]>
  /** All or nothing, and harmless to repeat. A turn keeps its first reading. */
  saveReadings(readings: Reading[], findings: Finding[]): Promise<void>
  /** How much of its project has been read for each of these issues, counting the readings from `since` on. */
  samples(issues: { issueId: string; since: number }[]): Promise<Map<string, SampleCounts[]>>
  /** Harmless to repeat. */
  saveReport(report: Report): Promise<void>
  /** The latest first. */
  reports(issueId: string): Promise<Report[]>
}

export interface AgentOf {
  project: string
  agent: string
}

/** Why code chose a turn for a model to read. */
export const PICKS = ['random', 'watch', 'disliked', 'asked-again', 'rare-tools', 'outlier', 'retries', 'slow'] as const
export type Picked = (typeof PICKS)[number]

export interface Reading {
  project: string
  turnId: string
  /** Null when the model chose it. */
  picked: Picked | null
  pickedAt: number
  readAt: number
  /** False when the model was shown the turn and gave no verdict. */
  judged: boolean
}

/** For one issue, and the turns that arrived between two pickings. */
export interface SampleCounts {
  /** The judged turns, and those of them that were picked at random. */
  read: number
  random: number
  /** The random ones that have the issue. */
  hits: number
  /** The turns that a random pick could have been, and that have no verdict. */
  unread: number
}

export const VERDICTS = ['real', 'false-alarm'] as const
export type Verdict = (typeof VERDICTS)[number]
export const CONFIDENCES = ['low', 'medium', 'high'] as const
export const FIX_TARGETS = ['prompt', 'tool', 'harness', 'rule'] as const

/** A model's account of an issue. Its prose is Markdown, in which a figure with no source is marked. */
export interface Report {
  reportId: string
  project: string
  issueId: string
  filedAt: number
  model: string
  runId: string
  /** The investigator's own trace. */
  traceId: string | null
  verdict: Verdict
  confidence: (typeof CONFIDENCES)[number]
  happens: string
  cause: string
  fixTarget: (typeof FIX_TARGETS)[number]
  fix: string
  evidence: Evidence
}

export interface Evidence {
  spans: { turnId: string; spanId: string; name: string; shows: string }[]
  /** With the first rows that each gave when the report was filed. */
  queries: { sql: string; shows: string; columns: string[]; rows: Json[][]; rowCount: number }[]
}

/** As JSON, without the halves of surrogate pairs that would keep SQL from reading it. */
export function evidenceText({ evidence }: Report): string {
  return JSON.stringify(evidence, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value))
}
