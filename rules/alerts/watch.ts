import { HOUR } from '../../store/buckets.ts'
import { type Finding, isAtLeast } from '../../store/finding.ts'
import { formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { Issue, Issues } from '../../store/issues.ts'
import type { Turn } from '../../store/turn.ts'
import { BUILTIN_RULES } from '../builtin/index.ts'
import { proportionBetween } from '../issues/report.ts'
import { chanceOfExcess } from '../issues/statistics.ts'
import { KEEP_MS, type Occasion } from './outbox.ts'
import type { Alert } from './targets.ts'

const LOOP_QUIET_MS = HOUR / 4
const SPIKE = {
  windowMs: HOUR,
  baselineMs: 7 * 24 * HOUR,
  minTurns: 5,
  minRatio: 3,
  maxChance: 0.001,
  quietMs: 6 * HOUR,
}

export type AlertedTurn = Pick<Turn, 'turnId' | 'closed' | 'startTime'>

const RUNAWAY_RULES = new Set(BUILTIN_RULES.filter((rule) => rule.runaway).map((rule) => rule.id))

/**
 * What is worth an alert, once the findings of these live turns are saved. It is asked again after a crash, and
 * then says the same.
 */
export async function findOccasions(turns: AlertedTurn[], findings: Finding[], issues: Issues): Promise<Occasion[]> {
  const live = new Map(turns.map((turn) => [turn.turnId, turn]))
  const byIssue = groupBy(
    findings.filter((finding) => live.has(finding.turnId)),
    (finding) => finding.issueId,
  )
  if (byIssue.size === 0) return []
  const issueIds = [...byIssue.keys()]
  const known = await issues.seenBefore(issueIds, [...live.keys()])

  const occasions: Occasion[] = []
  for (const issue of await issues.list({ issueIds, states: ['open', 'regressed', 'resolved'] })) {
    const { issueId, resolvedAt } = issue
    const own = byIssue.get(issueId) ?? []
    const raise = (
      event: Alert['event'],
      key: string,
      quietMs: number,
      finding: Finding,
      message = finding.model ? `Found by the model ${finding.model}: ${finding.message}` : finding.message,
    ): void => {
      const { project, rule, title, severity } = issue
      const path = event === 'loop' ? `/turns/${finding.turnId}` : `/issues/${issueId}`
      occasions.push({
        key: `${event} ${key}`,
        quietMs,
        oldNewsUpTo: event === 'new' ? known.get(issueId) : undefined,
        alert: { event, project, severity, title, message, issueId, rule, turnId: finding.turnId, path },
      })
    }

    const running = own.find((finding) => RUNAWAY_RULES.has(finding.rule) && !live.get(finding.turnId)?.closed)
    if (running) raise('loop', issueId, LOOP_QUIET_MS, running)

    // An open turn's findings can still change, or move to another issue.
    const settled = own.filter((finding) => live.get(finding.turnId)?.closed)
    const [first] = settled
    if (!first) continue
    const back = settled.find(
      (finding) => resolvedAt !== null && (live.get(finding.turnId)?.startTime ?? 0) > resolvedAt,
    )
    if (back) raise('regressed', `${issueId} ${resolvedAt}`, KEEP_MS, back)
    // To a target that ignored it while it was mild, an issue is new when it gets worse.
    const before = known.get(issueId)
    const worse = settled.filter((finding) => !before || !isAtLeast(before, finding.severity))
    const worst = worse.find((finding) => finding.severity === issue.severity) ?? worse[0]
    if (worst && resolvedAt === null) raise('new', issueId, KEEP_MS, worst)
    const spike = issue.state === 'resolved' || issue.sampled ? undefined : await describeSpike(issue, issues)
    if (spike) raise('spike', issueId, SPIKE.quietMs, first, spike)
  }
  return occasions
}

/** Compares rates and not counts, so that a busy hour is no spike. */
async function describeSpike({ issueId, firstSeen, turns }: Issue, issues: Issues): Promise<string | undefined> {
  const start = Date.now() - SPIKE.windowMs
  if (firstSeen > start || turns < SPIKE.minTurns) return undefined
  const recent = await proportionBetween(issues, issueId, start, start + 2 * SPIKE.windowMs)
  if (recent.hits < SPIKE.minTurns) return undefined
  const usual = await proportionBetween(issues, issueId, start - SPIKE.baselineMs, start)
  const isSpike =
    recent.hits / recent.total >= (SPIKE.minRatio * usual.hits) / usual.total &&
    chanceOfExcess(recent, usual) <= SPIKE.maxChance
  const rate = ({ hits, total }: typeof usual): string => `${formatCount(hits)} of ${formatCount(total, 'turn')}`
  return isSpike ? `It struck ${rate(recent)} in the last hour, against ${rate(usual)} in the week before` : undefined
}
