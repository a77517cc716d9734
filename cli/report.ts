import { SEVERITIES } from '../store/finding.ts'
import { excerpt, formatCount } from '../store/format.ts'
import { groupBy } from '../store/group.ts'
import type { Reads } from '../store/telemetry.ts'
import { describeWaste, paint, paintSeverity, print, printable } from './terminal.ts'

export interface ScanReport {
  files: number
  turns: number
  spans: number
  /** Traces with no agent, model or tool span. */
  otherTraces: number
  findings: Awaited<ReturnType<Reads['findings']>>
}

export function printReport({ files, turns, spans, otherTraces, findings }: ScanReport): void {
  const flagged = [...groupBy(findings, (finding) => finding.turnId).values()]
  const verdict =
    findings.length > 0
      ? `${formatCount(findings.length, 'finding')} in ${formatCount(flagged.length, 'turn')}`
      : 'no findings'
  print(
    paint(
      'bold',
      `Scanned ${formatCount(turns, 'turn')} (${formatCount(spans, 'span')}, ${formatCount(files, 'file')}): ${verdict}.`,
    ),
  )
  if (otherTraces > 0) print(`${formatCount(otherTraces, 'trace')} had no agent, model or tool span to check.`)
  flagged.sort(([a], [b]) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity))
  for (const ofTurn of flagged) {
    const [{ turnId, project, input, name }] = ofTurn
    print(`\n${paint('bold', printable(excerpt(input ?? name)))}  ${paint('dim', printable(`${project} ${turnId}`))}`)
    for (const finding of ofTurn) {
      const waste = describeWaste(finding)
      print(
        `  ${paintSeverity(finding.severity)} ${finding.rule}: ${printable(finding.message)}${waste && paint('dim', ` (wasted ${waste})`)}`,
      )
    }
  }
}
