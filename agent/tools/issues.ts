import { z } from 'zod'
import { describeCoverage } from '../../rules/coverage.ts'
import { proportionBetween, reportOn } from '../../rules/issues/report.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import type { Bucket } from '../../store/buckets.ts'
import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import {
  type Exposure,
  ISSUE_STATES,
  type Issue,
  type IssueState,
  type Issues,
  type IssueTotals,
} from '../../store/issues.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { sumKnown } from '../../store/turn.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { isoTime, percent, tidy } from './numbers.ts'
import { chooseProject, projectInput, projectsIn, scopeOf } from './project.ts'

const MAX_LISTED = 15
const MAX_GAPS = 6
const MAX_EXAMPLES = 7
const MAX_BUCKETS = 20

export function issuesTool({ issues, reads, history, investigations }: Telemetry, rulebook: Rulebook): Tool {
  async function list(project: string | undefined, states: readonly IssueState[]): Promise<object> {
    const names = await projectsIn(reads, project)
    const isChosen = (one: { project: string }): boolean => names.includes(one.project)
    const all = (await issues.list({ project })).filter(isChosen)
    const chosen = all.filter(({ state }) => states.includes(state))
    const totals = await totalsOf(issues, names)
    const gaps = describeCoverage(
      (await history.gaps({ project })).filter(isChosen),
      rulebook.current(),
      () => undefined,
    )
    return {
      ...scopeOf(project),
      issues_by_state: Object.fromEntries(
        ISSUE_STATES.map((name) => [name, all.filter(({ state }) => state === name).length]),
      ),
      open_and_regressed: {
        affected_turns: totals.affectedTurns,
        all_turns: totals.allTurns,
        affected_percent: percent(totals.affectedTurns, totals.allTurns),
        wasted_ms: totals.wastedMs,
        wasted_usd: totals.wastedUsd,
        some_waste_is_unknown: totals.atLeast || undefined,
      },
      note:
        chosen.length > MAX_LISTED
          ? `The first ${MAX_LISTED} of ${chosen.length}. The view issues has all.`
          : undefined,
      by_impact: chosen.slice(0, MAX_LISTED).map(summarise),
      not_checked: gaps.slice(0, MAX_GAPS).map((gap) => `${gap.project}: ${gap.problem}`),
    }
  }

  async function report(issue: Issue): Promise<object> {
    const { trend, differences, examples, recovery } = await reportOn(issue, issues)
    const { rule } = rulebook.current().entries.find((entry) => entry.rule.id === issue.rule) ?? {}
    const span = Math.ceil(trend.buckets.length / MAX_BUCKETS)
    const [filed] = await investigations.reports(issue.issueId)
    const { hits, total } = await proportionBetween(
      issues,
      issue.issueId,
      issue.firstSeen - 1,
      Math.max(Date.now(), issue.lastSeen),
    )
    return {
      ...summarise(issue),
      tool: issue.tool ?? undefined,
      sessions: issue.sessions,
      users: issue.users,
      wasted_tokens: issue.wastedTokens,
      first_seen: isoTime(issue.firstSeen),
      since_first_seen: { affected_turns: hits, exposed_turns: total, percent: percent(hits, total) },
      rule_finds: rule?.summary,
      advice: rule?.advice,
      recovery: recovery?.text,
      report_by_a_model: filed && {
        verdict: filed.verdict,
        confidence: filed.confidence,
        cause: excerpt(filed.cause, 600),
        fix: excerpt(filed.fix, 600),
      },
      what_sets_its_turns_apart: differences.map(({ text }) => text),
      examples: examples.slice(0, MAX_EXAMPLES).map((example) => ({
        turn_id: example.turnId,
        span_id: example.spanIds[0],
        start_time: isoTime(example.startTime),
        message: excerpt(example.message, 240),
        question: example.input && excerpt(example.input, 100),
        marked: example.mark ?? undefined,
        found_by_model: example.model ?? undefined,
      })),
      trend: {
        per: span > 1 ? `${span} times ${trend.per}` : trend.per,
        columns: ['from', 'affected_turns', 'exposed_turns', 'percent'],
        rows: merged(trend.buckets, span)
          .filter(({ turns }) => turns > 0)
          .map(({ from, affected, turns }) => [isoTime(from), affected, turns, percent(affected, turns)]),
      },
    }
  }

  return defineTool({
    name: 'issues',
    description: 'Lists the issues by impact. With an id: its trend, what sets its turns apart, advice and examples.',
    input: z.object({
      issue_id: z.string().optional(),
      state: z.enum([...ISSUE_STATES, 'all']).optional(),
      project: projectInput,
    }),
    async run({ issue_id, state = 'open', project }, context) {
      if (issue_id) return { value: tidy(await report(await findIssue(issues, issue_id))) }
      const states = state === 'all' ? ISSUE_STATES : state === 'open' ? (['open', 'regressed'] as const) : [state]
      return { value: tidy(await list(await chooseProject(reads, project, context), states)) }
    },
  })
}

function merged(buckets: (Bucket & Exposure)[], span: number): (Pick<Bucket, 'from'> & Exposure)[] {
  return [...groupBy([...buckets.entries()], ([index]) => Math.floor(index / span)).values()].map((same) => ({
    from: same[0][1].from,
    affected: same.reduce((sum, [, { affected }]) => sum + affected, 0),
    turns: same.reduce((sum, [, { turns }]) => sum + turns, 0),
  }))
}

async function totalsOf(issues: Issues, projects: string[]): Promise<Omit<IssueTotals, 'wastedTokens'>> {
  const each: IssueTotals[] = []
  for (const project of projects) each.push(await issues.totals(project))
  const wastedUsd = sumKnown(each.map((one) => one.wastedUsd))
  const isUnpriced = each.some((one) => one.affectedTurns > 0 && one.wastedUsd === null)
  return {
    affectedTurns: sumKnown(each.map((one) => one.affectedTurns)) ?? 0,
    allTurns: sumKnown(each.map((one) => one.allTurns)) ?? 0,
    wastedMs: sumKnown(each.map((one) => one.wastedMs)),
    // One project's zero must not hide that another's price is unknown.
    wastedUsd: isUnpriced && !wastedUsd ? null : wastedUsd,
    atLeast: each.some((one) => one.atLeast) || (isUnpriced && Boolean(wastedUsd)),
  }
}

function summarise(issue: Issue): object {
  return {
    issue_id: issue.issueId,
    project: issue.project,
    title: issue.title,
    rule: issue.rule,
    severity: issue.severity,
    state: issue.state,
    reason: issue.reason ?? undefined,
    turns: issue.turns,
    note: issue.sampled
      ? 'Only a model has found it, in the turns that it read. Its counts are lower bounds.'
      : undefined,
    wasted_ms: issue.wastedMs,
    wasted_usd: issue.wastedUsd,
    last_seen: isoTime(issue.lastSeen),
  }
}

export async function findIssue(issues: Issues, id: string): Promise<Issue> {
  const start = id.trim().toLowerCase()
  const [issue] = await issues.list({ issueIds: [start] })
  if (issue) return issue
  // The command line shows only the start of an id.
  const like = start ? (await issues.list({})).filter(({ issueId }) => issueId.startsWith(start)).slice(0, 5) : []
  throw new ToolError(
    `there is no issue ${id}`,
    like.length > 0
      ? `Give the whole id: ${like.map(({ issueId }) => issueId).join(' or ')}.`
      : 'Call issues with no id to list them.',
  )
}
