import type { CoverageGap, Issue, IssueDetail, IssueList, RuleList } from '../../api/types.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { describeReach, printBlindSpots, printTotals } from '../report.ts'
import { describeWaste, paint, print, printable, printTable } from '../terminal.ts'

type Options = Destination & { json?: boolean }

const SHORT_ID_LENGTH = 8
const PAGE_SIZE = 1000

export async function listIssues({
  project,
  state,
  json,
  ...destination
}: Options & { project?: string; state: string }): Promise<void> {
  const [list, coverage, { rules }] = await withClient(destination, { create: false }, (client) =>
    Promise.all([
      readAll(client, { state, project: project ?? '' }),
      callApi<CoverageGap[]>(client, `/api/coverage?${new URLSearchParams({ project: project ?? '' })}`),
      callApi<RuleList>(client, '/api/rules'),
    ]),
  )
  if (json) return print(JSON.stringify({ ...list, coverage }, null, 2))

  const rows = list.issues.map((issue) => [
    issue.issueId.slice(0, SHORT_ID_LENGTH),
    issue.severity,
    issue.state,
    excerpt(issue.project, 24),
    formatCount(issue.turns),
    excerpt(issue.title, 100),
    describeWaste(issue),
  ])
  if (rows.length > 0)
    printTable(
      [['id', 'severity', 'state', 'project', 'turns', 'issue', 'wasted'], ...rows],
      [false, false, false, false, true],
    )
  else
    print(
      list.totals.allTurns > 0
        ? `No issue is ${state.replaceAll(',', ' or ').replace('all', 'known')}.`
        : `There are no turns${project ? ` in the project ${printable(project)}` : ''} yet.`,
    )
  if (list.totals.allTurns > 0) printTotals(list.totals)
  printBlindSpots(coverage, rules)
}

async function readAll(client: Client, filter: Record<string, string>): Promise<IssueList> {
  const issues = new Map<string, IssueList['issues'][number]>()
  for (let offset = 0; ; offset += PAGE_SIZE) {
    const query = new URLSearchParams({ ...filter, limit: `${PAGE_SIZE}`, offset: `${offset}` })
    const page = await callApi<IssueList>(client, `/api/issues?${query}`)
    // The ranking can change between two pages.
    for (const issue of page.issues) issues.set(issue.issueId, issue)
    if (offset + PAGE_SIZE >= page.total) return { ...page, issues: [...issues.values()] }
  }
}

export async function showIssue(id: string, { json, ...destination }: Options): Promise<void> {
  const detail = await withClient(destination, { create: false }, async (client) =>
    callApi<IssueDetail>(client, `/api/issues/${await completeId(client, id)}`),
  )
  if (json) return print(JSON.stringify(detail, null, 2))

  const { issue, recovery, differences, examples, trend, advice } = detail
  const time = (ms: number): string => `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`
  const section = (heading: string, lines: string[]): void => {
    if (lines.length > 0)
      print(`\n${paint('bold', heading)}\n${lines.map((line) => `  ${printable(line)}`).join('\n')}`)
  }
  print(paint('bold', printable(issue.title)))
  print(printable(`${issue.issueId} · ${issue.project} · ${issue.rule} · ${issue.severity} · ${issue.state}`))
  print(`${describeReach(issue)}; from ${time(issue.firstSeen)} to ${time(issue.lastSeen)}`)
  if (recovery) print(recovery.text)
  section(
    'Affected turns over time',
    trend.buckets
      .filter((bucket) => bucket.affected > 0)
      .slice(-10)
      .map((bucket) => `${time(bucket.startTime)}  ${bucket.affected} of ${bucket.turns}`),
  )
  section(
    'What sets these turns apart',
    differences.map((difference) => difference.text),
  )
  section('Advice', advice ? [advice] : [])
  section(
    'Examples',
    examples.slice(0, 5).map((example) => `${example.turnId}  ${example.message}`),
  )
}

export async function setIssueState(
  id: string,
  state: string,
  { since, ...destination }: Destination & { since?: string },
): Promise<void> {
  const issue = await withClient(destination, { create: false }, async (client) =>
    callApi<Issue>(client, `/api/issues/${await completeId(client, id)}/state`, { state, since }, 'PUT'),
  )
  const note = issue.state === 'regressed' ? ', since a turn that began after that time has it' : ''
  print(printable(`"${issue.title}" is now ${issue.state}${note}.`))
}

/** The start of an id is enough, as in git. */
async function completeId(client: Client, start: string): Promise<string> {
  const query = new URLSearchParams({ state: 'all', ids: start, limit: '2' })
  const { issues } = await callApi<IssueList>(client, `/api/issues?${query}`)
  const [only, ...others] = issues.filter(({ issueId }) => issueId.startsWith(start.toLowerCase()))
  if (only && others.length === 0) return only.issueId
  throw new UsageError(
    `${only ? 'Several issues have' : 'No issue has'} an id that starts with "${start}". "tracehound issues --state all" lists them.`,
  )
}
