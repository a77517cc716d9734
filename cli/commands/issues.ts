import { OWN_PROJECT } from '../../agent/own-project.ts'
import type { CoverageGap, Investigation, Issue, IssueDetail, IssueList, RuleList } from '../../api/types.ts'
import { excerpt } from '../../store/format.ts'
import { ISSUE_STATES } from '../../store/issues.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { printInvestigatorReport } from '../investigator/report-text.ts'
import { completeId, shortId } from '../issue-id.ts'
import { describeReach, describeTurns, printBlindSpots, printTotals } from '../report.ts'
import {
  describeWaste,
  formatUtc,
  paint,
  print,
  printable,
  printSection,
  printTable,
  withPlainSpaces,
} from '../terminal.ts'

type Options = Destination & { json?: boolean }

const PAGE_SIZE = 1000
const STATE_NOTES: Partial<Record<Issue['state'], string>> = {
  resolved: '. It regresses if a later turn has it',
  regressed: ', since a turn that began after that time has it',
}

export async function listIssues({
  project,
  state,
  json,
  ...destination
}: Options & { project?: string; state: string }): Promise<void> {
  if (state !== 'all' && !state.split(',').every((one) => ISSUE_STATES.some((known) => known === one)))
    throw new UsageError(`--state takes any of ${ISSUE_STATES.join(', ')}, with commas between them, or all.`)
  const [list, coverage, { rules }] = await withClient(destination, { create: false }, (client) =>
    Promise.all([
      readAll(client, { state, project: project ?? '' }),
      callApi<CoverageGap[]>(client, `/api/coverage?${new URLSearchParams({ project: project ?? '' })}`),
      callApi<RuleList>(client, '/api/rules'),
    ]),
  )
  if (json) return print(JSON.stringify({ ...list, coverage }, null, 2))

  const rows = list.issues.map((issue) => [
    shortId(issue.issueId),
    issue.severity,
    issue.state,
    excerpt(issue.project, 24),
    describeTurns(issue),
    [excerpt(issue.title, 100), ...marksOf(issue).map((mark) => `[${mark}]`)].join(' '),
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
        : `There are no turns${project ? ` in the project ${printable(project)}` : ''} yet. Point an agent's exporter at the server, or run "tracehound import".`,
    )
  if (list.totals.allTurns > 0) printTotals(list.totals)
  // The gaps of our own agents are not the user's to close.
  printBlindSpots(
    coverage.filter((gap) => project || gap.project !== OWN_PROJECT),
    rules,
  )
  const [first] = list.issues
  if (first) print(paint('dim', `\nTo see the first: tracehound issues show ${shortId(first.issueId)}`))
  else if (Object.values(list.counts).some(Boolean))
    print(paint('dim', '\nTo see the others: tracehound issues --state all'))
}

function marksOf({ sampled, modelTurns, verdict }: Issue): string[] {
  const found = sampled ? 'by a model' : modelTurns > 0 && `${modelTurns} by a model`
  const reported = verdict && (verdict === 'real' ? 'report' : 'report: false alarm')
  return [found, reported].filter((mark) => typeof mark === 'string')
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

export async function showIssue(
  id: string,
  { json, prompt, ...destination }: Options & { prompt?: boolean },
): Promise<void> {
  const [detail, investigation, server] = await withClient(destination, { create: false }, async (client) => {
    const path = `/api/issues/${await completeId(client, id)}`
    return Promise.all([
      callApi<IssueDetail>(client, path),
      callApi<Investigation>(client, `${path}/investigation`),
      // Without a server, its name is the folder's.
      /^https?:\/\//.test(client.name) && client.name,
    ])
  })
  const [report] = investigation.reports
  const short = shortId(detail.issue.issueId)
  if (prompt) {
    if (!report)
      throw new UsageError(`The issue has no report yet. "tracehound investigate --issue ${short}" writes one.`)
    return print(printable(withPlainSpaces(report.prompt)))
  }
  if (json) return print(JSON.stringify({ ...detail, investigation }, null, 2))

  const { issue, recovery, differences, examples, trend, advice } = detail
  print(paint('bold', printable(issue.title)))
  const source = issue.sampled ? `${issue.rule}, by a model` : issue.rule
  print(printable(`${issue.issueId} · ${issue.project} · ${source} · ${issue.severity} · ${issue.state}`))
  print(`${describeReach(issue)}; from ${formatUtc(issue.firstSeen)} to ${formatUtc(issue.lastSeen)}`)
  if (issue.estimate) print(printable(issue.estimate.text))
  else if (issue.modelTurns > 0) print(`Only a model found it in ${issue.modelTurns} of these turns.`)
  if (issue.reason) print(printable(`Reason: ${withPlainSpaces(issue.reason)}`))
  if (issue.state === 'regressed' && issue.resolvedAt !== null)
    print(`Resolved ${formatUtc(issue.resolvedAt)}, but it came back in a turn that began after that.`)
  else if (recovery) print(recovery.text)
  if (report) printInvestigatorReport(report, investigation.outdated)
  printSection(
    `Affected turns over time${issue.sampled ? ', of those that a model read' : ''}`,
    trend.buckets
      .filter((bucket) => bucket.affected > 0)
      .slice(-10)
      .map((bucket) => `${formatUtc(bucket.startTime)}  ${bucket.affected} of ${bucket.turns}`),
  )
  printSection(
    'What sets these turns apart',
    differences.map((difference) => difference.text),
  )
  printSection('Advice', advice ? [advice] : [])
  printSection(
    'Examples',
    examples
      .slice(0, 5)
      .map((example) => `${example.turnId}  ${example.model ? '[by a model] ' : ''}${example.message}`),
  )
  const steps = [
    server && `In the browser: ${server}/issues/${issue.issueId}`,
    report
      ? `For a coding agent: tracehound issues show ${short} --prompt`
      : `To have a model explain it: tracehound investigate --issue ${short}`,
    `To keep its examples as tests: tracehound datasets add regressions --issue ${short}`,
    ['open', 'regressed'].includes(issue.state) && `Once it is fixed: tracehound issues resolve ${short}`,
  ]
  print(paint('dim', printable(`\n${steps.filter(Boolean).join('\n')}`)))
}

export async function setIssueState(
  id: string,
  state: string,
  { since, reason, ...destination }: Destination & { since?: string; reason?: string },
): Promise<void> {
  const issue = await withClient(destination, { create: false }, async (client) =>
    callApi<Issue>(client, `/api/issues/${await completeId(client, id)}/state`, { state, since, reason }, 'PUT'),
  )
  const note = STATE_NOTES[issue.state] ?? ''
  print(printable(`"${issue.title}" is now ${issue.state}${note}.`))
}
