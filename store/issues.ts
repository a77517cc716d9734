import type { Bucket, Extent, Period } from './buckets.ts'
import type { Mark, MarkedFinding, Severity, Wasted } from './finding.ts'
import type { Verdict } from './investigations.ts'

export const ISSUE_STATES = ['open', 'regressed', 'resolved', 'muted'] as const
export type IssueState = (typeof ISSUE_STATES)[number]

/** A row of the `issues` view. */
export interface Issue extends Wasted {
  project: string
  issueId: string
  rule: string
  title: string
  tool: string | null
  /** That of its worst finding. */
  severity: Severity
  state: IssueState
  resolvedAt: number | null
  /** When its first and last turn began. */
  firstSeen: number
  lastSeen: number
  findings: number
  turns: number
  sessions: number
  users: number | null
  impact: number
  /** Only a model has found it, in the turns that it read. */
  sampled: boolean
  /** The turns in which only a model found it. */
  modelTurns: number
  /** Why a person resolved or muted it. */
  reason: string | null
  verdict: Verdict | null
}

export interface Issues {
  /** By impact. */
  list(query: IssueQuery): Promise<Issue[]>
  totals(project?: string): Promise<IssueTotals>
  /** Its findings, the most severe and wasteful first, or the newest first. */
  examples(issueId: string, order: 'worst' | 'newest', limit: number): Promise<Example[]>
  /**
   * Counts the exposed turns: the closed ones that could have had the issue, being of the same project and agents.
   * Only those count that began after `from` and up to `to`, as a fix at `from` does not touch a turn of that time.
   */
  exposure(issueId: string, range: { from: number; to: number }): Promise<Exposure>
  /** Counts the exposed turns in each bucket. */
  trend(issueId: string, buckets: Bucket[]): Promise<(Bucket & Exposure)[]>
  extent(issueId: string, of: 'affected' | 'exposed', period: Period): Promise<Extent | null>
  /** The turns in each bucket, of these issues and of every project that has any. */
  activity(issueIds: string[], project: string | undefined, buckets: Bucket[]): Promise<Activity>
  /** How many sessions have each trait, among those with the issue and those that could have had it. */
  traits(issueId: string): Promise<TraitCounts>
  /** The worst severity that each of these issues has had in a closed turn, other than the given ones. */
  seenBefore(issueIds: string[], exceptTurnIds: string[]): Promise<Map<string, Severity>>

  /** An issue regresses when a turn that began after `since` has it. */
  setState(
    issue: Pick<Issue, 'issueId' | 'project'>,
    state: Exclude<IssueState, 'regressed'>,
    since: number,
    reason?: string,
  ): Promise<void>
  /** False when there is no such finding. */
  mark(findingId: string, mark: Mark | null): Promise<boolean>
  /** Marks count for as long as their rule still makes the finding. */
  tallies(project?: string): Promise<RuleTally[]>
}

export interface IssueQuery {
  project?: string | undefined
  states?: readonly IssueState[] | undefined
  issueIds?: string[] | undefined
}

/** Over the open and regressed issues. Waste that two of them both saw counts once. */
export interface IssueTotals extends Wasted {
  affectedTurns: number
  allTurns: number
  /** Some of the waste is unknown, and missing from these sums. */
  atLeast: boolean
}

export type Example = MarkedFinding & { sessionId: string; startTime: number; input: string | null }

export interface Exposure {
  turns: number
  affected: number
}

export interface TraitCounts {
  affected: number
  others: number
  /** The others are only those that call the issue's tool. */
  sameTool: boolean
  traits: { name: string; value: string; affected: number; others: number; firstSeen: number }[]
}

export interface RuleTally {
  rule: string
  findings: number
  right: number
  wrong: number
}

/** At most so many sessions a side, and only those that call the issue's tool if there are enough of them. */
export const COMPARED = { sessions: 20_000, othersWithTool: 20 }

export type Activity = Record<'byIssue' | 'byProject', Map<string, number[]>>
export type ActivityCount = { of: keyof Activity; key: string; period: number; turns: number }

export function activityOf(counts: ActivityCount[], buckets: Bucket[]): Activity {
  const activity = { byIssue: new Map<string, number[]>(), byProject: new Map<string, number[]>() }
  for (const { of, key, period, turns } of counts) {
    const series = activity[of].get(key) ?? buckets.map(() => 0)
    series[period] = turns
    activity[of].set(key, series)
  }
  return activity
}
