import type { Report } from '../../api/types.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { withInertLinks } from '../chat/links.ts'
import { formatUtc, printSection, resultLines, withPlainSpaces } from '../terminal.ts'

export function describeVerdict({ verdict, confidence }: Report): string {
  return `${verdict === 'real' ? 'A real problem' : 'A false alarm'}, with ${confidence} confidence`
}

/** A model's Markdown. Links to our own pages get `origin`. */
export function proseLines(markdown: string, origin = ''): string[] {
  return withPlainSpaces(withInertLinks(markdown, origin)).trim().split('\n')
}

export function printInvestigatorReport(report: Report, outdated: boolean): void {
  const { model, filedAt, happens, cause, fix, fixTarget, evidence } = report
  printSection("The investigator's report", [
    `${describeVerdict(report)}. Written by ${model}, ${formatUtc(filedAt)}.`,
    ...(outdated ? ['Outdated: the issue has come back since.'] : []),
  ])
  printSection('What happens', proseLines(happens))
  printSection('Likely cause', proseLines(cause))
  printSection(`Fix to the ${fixTarget}`, proseLines(fix))
  printSection('Evidence', [
    ...evidence.spans.flatMap(({ turnId, spanId, name, shows }) => [
      ...proseLines(shows),
      `  ${excerpt(name)}: span ${spanId} of turn ${turnId}`,
    ]),
    ...evidence.queries.flatMap(({ sql, shows, columns, rows, rowCount }) => [
      ...proseLines(shows),
      ...[
        ...withPlainSpaces(sql).split('\n'),
        ...resultLines(columns, rows),
        `(${rows.length < rowCount ? `the first ${formatCount(rows.length)} of ` : ''}${formatCount(rowCount, 'row')}, as filed)`,
      ].map((line) => `  ${line}`),
    ]),
  ])
}
