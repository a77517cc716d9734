import { type Bucket, type Timeline, timelineAround, WEEK } from '../../store/buckets.ts'
import { plausibleExtent } from '../../store/extent.ts'
import type { Exposure, Issue, Issues } from '../../store/issues.ts'
import { chanceOfExcess, type Proportion } from './statistics.ts'

export const DIRECTIONS = ['new', 'rising', 'falling', 'unclear', 'quiet'] as const
export type Direction = (typeof DIRECTIONS)[number]

/** Reaches a week to each side of the issue, and on to the present, to show what came before it and since. */
export async function trendOf(
  { issueId, firstSeen, lastSeen, resolvedAt }: Issue,
  issues: Issues,
  timeZone: string,
): Promise<Timeline<Bucket & Exposure>> {
  const now = Date.now()
  const struck = await plausibleExtent((period) => issues.extent(issueId, 'affected', period), now)
  const { first, last } = struck ?? { first: firstSeen, last: lastSeen }
  const around = { from: Math.floor(first) - WEEK, to: Math.max(Math.floor(last) + WEEK, now) }
  const shown = (await issues.extent(issueId, 'exposed', around)) ?? { first, last }
  // The fix is kept in view, unless that would squeeze the turns into a corner.
  const isFixNear = resolvedAt !== null && resolvedAt - shown.last < Math.max(shown.last - shown.first, WEEK / 28)
  const timeline = timelineAround({ ...shown, last: Math.max(shown.last, isFixNear ? resolvedAt : 0) }, timeZone)
  return { ...timeline, buckets: await issues.trend(issueId, timeline.buckets) }
}

export interface Sparkline {
  /** For each bucket of the timeline. */
  affected: number[]
  direction: Direction
}

export async function withSparklines(
  listed: Issue[],
  issues: Issues,
  project: string | undefined,
  { buckets }: Timeline,
): Promise<(Issue & { trend: Sparkline })[]> {
  if (listed.length === 0) return []
  const issueIds = listed.map(({ issueId }) => issueId)
  const { byIssue, byProject } = await issues.activity(issueIds, project, buckets)
  const none = buckets.map(() => 0)
  return listed.map((issue) => {
    const affected = byIssue.get(issue.issueId) ?? none
    const turns = byProject.get(issue.project) ?? none
    return { ...issue, trend: { affected, direction: directionOf(issue, affected, turns) } }
  })
}

const SIGNIFICANT = 0.025

/** Compares the issue's rate in the later half of its project's turns with that in the earlier half. */
function directionOf(issue: Issue, affected: number[], turns: number[]): Direction {
  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0)
  // It rises and falls with how much was read.
  if (issue.sampled) return 'unclear'
  if (sum(affected) === 0) return 'quiet'
  const middle = turns.findIndex((_, index) => sum(turns.slice(0, index)) >= sum(turns) / 2)
  const part = (from: number, to?: number): Proportion => ({
    hits: sum(affected.slice(from, to)),
    total: sum(turns.slice(from, to)),
  })
  const [earlier, later] = [part(0, middle), part(middle)]
  if (earlier.total === 0 || later.total === 0) return 'unclear'
  const lastQuarter = part(-Math.ceil(turns.length / 4))
  if (lastQuarter.hits === issue.turns && lastQuarter.total < sum(turns)) return 'new'
  if (chanceOfExcess(later, earlier) <= SIGNIFICANT) return 'rising'
  return chanceOfExcess(earlier, later) <= SIGNIFICANT ? 'falling' : 'unclear'
}
