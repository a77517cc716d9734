import { formatCount } from '../../store/format.ts'
import type { Example, Exposure, Issue, Issues } from '../../store/issues.ts'
import { type Difference, findDifferences } from './differences.ts'
import { lowestLikelyRate, type Proportion } from './statistics.ts'

export interface IssueReport {
  issue: Issue
  /** Its rate over time. Buckets without any turn are left out. */
  trend: { bucketMs: number; buckets: Exposure[] }
  differences: Difference[]
  /** The worst few, then the newest. */
  examples: Example[]
  recovery: Recovery | null
}

/** How far a resolved issue can be believed to be gone. */
export interface Recovery {
  cleanTurns: number
  neededTurns: number
  convincing: boolean
  text: string
}

const HOUR = 3_600_000
const WEEK = 7 * 24 * HOUR
const BUCKETS = [HOUR / 12, HOUR, 6 * HOUR, 24 * HOUR, WEEK, 30 * 24 * HOUR]
const MAX_BUCKETS = 60
const END_OF_TIME = 8e15

export async function reportOn(issue: Issue, issues: Issues): Promise<IssueReport> {
  const worst = await issues.examples(issue.issueId, 'worst', 5)
  const newest = await issues.examples(issue.issueId, 'newest', 15)
  return {
    issue,
    trend: await trendOf(issue, issues),
    differences: findDifferences(await issues.traits(issue.issueId), issue),
    examples: [
      ...worst,
      ...newest.filter(({ findingId }) => !worst.some((example) => example.findingId === findingId)),
    ],
    recovery: await recoveryOf(issue, issues),
  }
}

export async function proportionBetween(
  issues: Issues,
  issueId: string,
  from: number,
  to: number,
): Promise<Proportion> {
  const [all] = to > from ? await issues.exposure(issueId, { from, to }) : []
  return { hits: all?.affected ?? 0, total: all?.turns ?? 0 }
}

/** Reaches a week to each side of the issue, to show what came before it and since. */
async function trendOf({ issueId, firstSeen, lastSeen }: Issue, issues: Issues): Promise<IssueReport['trend']> {
  const to = Math.max(lastSeen + WEEK, Date.now())
  const read = async (bucketMs: number): Promise<IssueReport['trend']> => {
    const from = Math.floor((firstSeen - WEEK) / bucketMs) * bucketMs
    // Buckets hold their end, so they are moved back a little to begin on the hour.
    const buckets = await issues.exposure(issueId, { from: from - 0.001, to, bucketMs })
    return { bucketMs, buckets: buckets.map((bucket) => ({ ...bucket, startTime: Math.round(bucket.startTime) })) }
  }
  const { buckets: hours } = await read(HOUR)
  const spanMs = (hours.at(-1)?.startTime ?? 0) - (hours[0]?.startTime ?? 0) + HOUR
  return read(BUCKETS.find((size) => spanMs / size <= MAX_BUCKETS) ?? 365 * 24 * HOUR)
}

const MIN_CLEAN_TURNS = 10

/** It is convincing once, at the issue's earlier rate, so long a clean run would happen less than one time in twenty. */
async function recoveryOf(
  { issueId, state, resolvedAt, firstSeen, lastSeen }: Issue,
  issues: Issues,
): Promise<Recovery | null> {
  if (state !== 'resolved' || resolvedAt === null) return null
  // Counted from its first turn alone, an issue that struck once would seem to strike every time.
  const before = await proportionBetween(issues, issueId, Math.min(firstSeen - 1, lastSeen - WEEK), resolvedAt)
  const { total: cleanTurns } = await proportionBetween(issues, issueId, resolvedAt, END_OF_TIME)
  const neededTurns = Math.max(MIN_CLEAN_TURNS, Math.ceil(Math.log(0.05) / Math.log(1 - lowestLikelyRate(before))) || 0)
  const convincing = cleanTurns >= neededTurns
  const earlier = `it struck ${formatCount(before.hits)} of ${formatCount(before.total, 'turn')} before`
  const verdict = convincing ? 'That is enough to believe it' : `It takes ${formatCount(neededTurns)} to believe it`
  return {
    cleanTurns,
    neededTurns,
    convincing,
    text: `${formatCount(cleanTurns, 'clean turn')} since the fix. ${verdict}, as ${earlier}.`,
  }
}
