import type { CoverageGap, Issue, IssueList, RuleInfo } from '../api/types.ts'
import type { Finding } from '../store/finding.ts'
import { SEVERITIES } from '../store/finding.ts'
import { formatCount } from '../store/format.ts'
import { groupBy } from '../store/group.ts'
import { describeWaste, paint, paintSeverity, print, printable } from './terminal.ts'

export interface ScanReport {
  files: number
  turns: number
  spans: number
  findings: Finding[]
  issues: Issue[]
  totals: IssueList['totals']
  coverage: CoverageGap[]
  failedRules: Pick<RuleInfo, 'id' | 'failure'>[]
}

const EXAMPLES_SHOWN = 3

export function printReport(report: ScanReport): void {
  const { files, turns, spans, findings, issues } = report
  const verdict =
    findings.length > 0
      ? `${formatCount(findings.length, 'finding')} in ${formatCount(issues.length, 'issue')}`
      : 'no findings'
  print(
    paint(
      'bold',
      `Scanned ${formatCount(turns, 'turn')} (${formatCount(spans, 'span')}, ${formatCount(files, 'file')}): ${verdict}.`,
    ),
  )

  const byIssue = groupBy(findings, (finding) => finding.issueId)
  const weight = (finding: Finding): number => SEVERITIES.indexOf(finding.severity)
  for (const issue of issues) {
    const own = (byIssue.get(issue.issueId) ?? []).toSorted(
      (a, b) => weight(b) - weight(a) || (b.wastedMs ?? 0) - (a.wastedMs ?? 0),
    )
    print(`\n${paintSeverity(issue.severity)} ${paint('bold', printable(issue.title))}`)
    print(paint('dim', printable(`       ${issue.rule} in ${issue.project}: ${describeReach(issue)}`)))
    for (const finding of own.slice(0, EXAMPLES_SHOWN))
      print(`       ${paint('dim', finding.turnId)} ${printable(finding.message)}`)
    if (own.length > EXAMPLES_SHOWN)
      print(paint('dim', `       and ${formatCount(own.length - EXAMPLES_SHOWN)} more, which --json lists`))
  }
  if (issues.length > 0) printTotals(report.totals)
  printBlindSpots(report.coverage, report.failedRules)
}

/** A model reads only some turns, so what it counted is a lower bound, or the ground for an estimate. */
export function describeTurns({ estimate, sampled, turns }: Issue, noun?: string): string {
  if (estimate?.turns != null) return `about ${formatCount(estimate.turns, noun)}`
  return `${sampled ? 'at least ' : ''}${formatCount(turns, noun)}`
}

export function describeReach(issue: Issue): string {
  const bound = issue.sampled ? 'at least ' : ''
  const counts = [
    describeTurns(issue, 'turn'),
    bound + formatCount(issue.sessions, 'session'),
    issue.users && bound + formatCount(issue.users, 'user'),
  ]
  const waste = describeWaste(issue)
  return `${counts.filter(Boolean).join(', ')}${waste && `; wasted ${waste}`}`
}

export function printTotals(totals: IssueList['totals']): void {
  const waste = describeWaste(totals)
  print(
    `\n${formatCount(totals.affectedTurns)} of ${formatCount(totals.allTurns, 'turn')} had an open issue${waste && `, and wasted ${totals.atLeast ? 'at least ' : ''}${waste} in all`}.`,
  )
}

/** Says what was not checked, so that no findings do not pass for health. */
export function printBlindSpots(coverage: CoverageGap[], rules: ScanReport['failedRules']): void {
  for (const [project, gaps] of groupBy(coverage, (gap) => gap.project)) {
    print(`\n${paint('bold', printable(`Not fully checked in ${project}:`))}`)
    for (const { problem, remedy, rules: affected } of gaps) {
      print(`  ${problem}: ${remedy}.${affected.length > 0 ? paint('dim', ` (${affected.join(', ')})`) : ''}`)
    }
  }
  for (const { id, failure } of rules) {
    if (failure)
      print(
        `\n${paint('red', printable(`The rule ${id} failed${failure.turns ? ` on ${formatCount(failure.turns, 'turn')}` : ''}: ${failure.error}`))}\n  ${printable(failure.hint)}`,
      )
  }
}
