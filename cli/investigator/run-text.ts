import type { Report, RuleDraft, Run } from '../../api/types.ts'
import { excerpt, formatCount, formatUsd } from '../../store/format.ts'
import { say } from '../chat/progress.ts'
import { shortId } from '../issue-id.ts'
import { print, printSection } from '../terminal.ts'
import { describeVerdict, proseLines } from './report-text.ts'

type Job = Run['jobs'][number]

/** What a run left behind. */
export interface Outcome {
  run: Run | null
  reports: (Report & { issueId: string })[]
  drafts: RuleDraft[]
}

const MAX_LINE = 200

function nameOf({ kind, project, title, turns }: Job): string {
  const [subject, where] = [`"${excerpt(title, 100)}"`, project === null ? '' : ` in ${excerpt(project)}`]
  return {
    aim: `Preparing the watch ${subject}`,
    explain: `Explaining ${subject}`,
    hunt: `Hunting for retry loops and slow turns${where}`,
    read: `Reading ${formatCount(turns.filter(({ picked }) => picked).length, 'turn')}${where}`,
    draft: `Drafting a rule for ${subject}`,
  }[kind]
}

/** Tells once of each job that has begun, and once of how it ended. */
export function createRunProgress(): (run: Run) => void {
  const told = new Map<string, Job['state']>()
  return ({ jobs }) => {
    for (const job of jobs) {
      const { jobId, state, outcome } = job
      if (state === 'pending' || told.get(jobId) === state) continue
      if (!told.has(jobId)) say(`> ${nameOf(job)}`, 'cyan')
      told.set(jobId, state)
      const said = excerpt(proseLines(outcome).join(' '), MAX_LINE)
      if (state === 'failed') say(`  Failed: ${said}`, 'red')
      else if (state === 'skipped') say(`  Skipped${said ? `: ${said}` : '.'}`, 'dim')
      else if (state === 'done' && said) say(`  ${said}`, 'dim')
    }
  }
}

function describeCounts({ turnsRead, findings, reports, drafts }: Run['counts']): string {
  const made = Object.entries({ finding: findings, report: reports, 'rule draft': drafts }).flatMap(([noun, count]) =>
    count > 0 ? formatCount(count, noun) : [],
  )
  const list = new Intl.ListFormat('en-GB').format(made) || 'nothing'
  return turnsRead > 0 ? `Read ${formatCount(turnsRead, 'turn')}, and filed ${list}.` : `Filed ${list}.`
}

/** `origin` is that of a server which outlasts the command. */
export function printOutcome(run: Run, { reports, drafts }: Outcome, origin: string | undefined): void {
  const link = (path: string): string[] => (origin ? [`  ${origin}${path}`] : [])
  const { jobs, counts, spent } = run
  const titleOf = (issueId: string): string => excerpt(jobs.find((job) => job.issueId === issueId)?.title ?? '', 100)

  print(describeCounts(counts))
  printSection(
    'Found, by a model',
    jobs
      .flatMap((job) => job.findings)
      .flatMap(({ issueId, severity, rule, title, message, turnId, findingId, isNewIssue }) => [
        `${shortId(issueId)}  ${excerpt(title, 100)} (${rule}, ${severity}${isNewIssue ? ', new issue' : ''})`,
        `  ${excerpt(message, MAX_LINE)}`,
        ...(origin ? link(`/turns/${turnId}?finding=${findingId}`) : [`  in turn ${turnId}`]),
      ]),
  )
  printSection(
    'Reported',
    reports.flatMap((report) => [
      `${shortId(report.issueId)}  ${titleOf(report.issueId)}`,
      ...[
        `${describeVerdict(report)}.`,
        ...proseLines(`Likely cause: ${report.cause}`, origin),
        ...proseLines(`Fix to the ${report.fixTarget}: ${report.fix}`, origin),
      ].map((line) => `  ${line}`),
      ...(origin
        ? link(`/issues/${report.issueId}`)
        : [`  All of it: tracehound issues show ${shortId(report.issueId)}`]),
    ]),
  )
  printSection(
    'Drafted, for you to accept in the web app',
    drafts.flatMap(({ issueId, rule, backtest: { prompting, otherTurns, turnsChecked } }) => [
      `${shortId(issueId)}  ${rule.id}: ${excerpt(rule.title, 100)}`,
      `  It catches ${prompting.filter(({ caught }) => caught).length} of the ${formatCount(prompting.length, 'turn')} that ` +
        `prompted it, and ${formatCount(otherTurns)} more among ${formatCount(turnsChecked, 'turn')}.`,
      ...link(`/issues/${issueId}`),
    ]),
  )
  const cost = spent.usd === null ? ', at an unknown price' : ` and ${formatUsd(spent.usd)}`
  print(`\nSpent ${formatCount(spent.tokens, 'token')}${cost}.`)
  if (origin) print(`${origin}/runs/${run.runId}`)
}
