import { type Bucket, type Timeline, WEEK } from '../../store/buckets.ts'
import { formatCount } from '../../store/format.ts'
import type { Example, Exposure, Issue, Issues } from '../../store/issues.ts'
import { type Difference, findDifferences } from './differences.ts'
import { lowestLikelyRate, type Proportion } from './statistics.ts'
import { trendOf } from './trend.ts'

export interface IssueReport {
  issue: Issue
  trend: Timeline<Bucket & Exposure>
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

const END_OF_TIME = 8e15

export async function reportOn(issue: Issue, issues: Issues, timeZone = 'UTC'): Promise<IssueReport> {
  const worst = await issues.examples(issue.issueId, 'worst', 5)
  const newest = await issues.examples(issue.issueId, 'newest', 15)
  return {
    issue,
    trend: await trendOf(issue, issues, timeZone),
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
  const { affected, turns } = await issues.exposure(issueId, { from, to })
  return { hits: affected, total: turns }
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
