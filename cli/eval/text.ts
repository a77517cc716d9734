import { excerpt, formatCount, formatUsd } from '../../store/format.ts'
import { paint, print, printable } from '../terminal.ts'
import { describeStanding, type Evaluation, STATUSES, type Standing, type Status } from './standing.ts'

const LOOKS: Record<Status, { style: Parameters<typeof paint>[0]; counted: string }> = {
  regressed: { style: 'red', counted: 'regressed' },
  failed: { style: 'red', counted: 'failed' },
  undecided: { style: 'yellow', counted: 'undecided' },
  known: { style: 'dim', counted: 'known to fail' },
  fixed: { style: 'green', counted: 'fixed' },
  passed: { style: 'green', counted: 'passed' },
}
const WIDTH = 11

/** What matters most comes last, where a terminal and a CI log leave it in view. */
export function printEvaluation({ cases, counts, missing }: Evaluation): void {
  const row = (word: string, style: Parameters<typeof paint>[0], id: string, note: string): void =>
    print(`${paint(style, word.padEnd(WIDTH))}${printable(excerpt(id, 200))}${note && paint('dim', ` (${note})`)}`)
  for (const id of missing) row('missing', 'dim', id, 'only in the baseline')
  const rank = ({ status }: Standing): number => STATUSES.indexOf(status)
  for (const one of cases.toSorted((a, b) => rank(b) - rank(a))) {
    if (one.results.length === 0) continue
    row(one.status, LOOKS[one.status].style, one.id, describeStanding(one))
    for (const line of detailsOf(one)) print(`${' '.repeat(WIDTH)}${printable(line)}`)
  }
  const parts = STATUSES.flatMap((status) => (counts[status] > 0 ? `${counts[status]} ${LOOKS[status].counted}` : []))
  print(`\n${paint('bold', `${formatCount(cases.length, 'case')}: ${parts.join(', ')}.`)}${describeCost(cases)}`)
}

function detailsOf({ input, status, why, results }: Standing): string[] {
  if (!why) return []
  const output = status === 'known' ? null : results.find((trial) => trial.why === why)?.replay.output
  const asked = status === 'known' ? [] : [`Input: ${excerpt(input, 200)}`]
  return [excerpt(why, 400), ...asked, ...(output ? [`Answer: ${excerpt(output, 200)}`] : [])]
}

function describeCost(cases: Standing[]): string {
  const costs = cases.flatMap(({ results }) => results.map(({ replay }) => replay.costUsd))
  const known = costs.filter((cost) => cost !== null)
  if (known.length === 0) return ''
  const total = formatUsd(known.reduce((sum, cost) => sum + cost, 0))
  return ` The replays cost ${known.length < costs.length ? 'at least ' : ''}${total}.`
}
