import type { AlertTest, Backtest, RuleList } from '../../api/types.ts'
import type { RuleFile } from '../../rules/custom/definition.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { readRuleFile } from '../config.ts'
import { UsageError } from '../errors.ts'
import { printBlindSpots } from '../report.ts'
import { paint, print, printable, printTable, warn } from '../terminal.ts'

type Options = Destination & { json?: boolean; project?: string }

export async function listRules({ project, json, ...destination }: Options): Promise<void> {
  const path = `/api/rules?${new URLSearchParams(project ? { project } : {})}`
  const list = await withClient(destination, { create: false }, (client) => callApi<RuleList>(client, path))
  if (json) return print(JSON.stringify(list, null, 2))

  const rows = list.rules.map(({ id, enabled, failure, findings, precision, marks, summary }) => [
    id,
    failure ? 'failing' : enabled ? 'on' : 'off',
    formatCount(findings),
    precision === null ? '' : `${Math.round(precision * 100)}% of ${marks.right + marks.wrong}`,
    excerpt(summary, 100),
  ])
  printTable([['rule', 'state', 'findings', 'precision', 'finds'], ...rows], [false, false, true, true])
  if (list.rescan)
    print(`\nScanning history again: ${formatCount(list.rescan.done)} of ${formatCount(list.rescan.total, 'turn')}.`)
  printBlindSpots([], list.rules)
}

export async function testRule(
  file: string,
  { project, turns, json, ...destination }: Options & { turns?: number },
): Promise<void> {
  let rule: RuleFile
  try {
    rule = readRuleFile(file)
    if (rule.problem) throw new Error(rule.problem)
  } catch (error) {
    throw new UsageError(`Cannot use the rule file ${file}: ${(error as Error).message}`)
  }
  const result = await withClient(destination, { create: false }, (client) =>
    callApi<Backtest>(client, '/api/rules/test', { sql: rule.sql, dialect: rule.dialect, project, turns }),
  )
  const { turnsChecked, turnsMatched, issues, examples, failure } = result
  if (failure) {
    warn(`It failed on ${formatCount(failure.turns, 'turn')}: ${failure.error}\n${failure.hint}`)
    process.exitCode = 2
  }
  if (json) return print(JSON.stringify(result, null, 2))

  print(
    paint(
      'bold',
      `It would flag ${formatCount(turnsMatched)} of the latest ${formatCount(turnsChecked, 'turn')}, in ${formatCount(issues.length, 'issue')}. Nothing was saved.`,
    ),
  )
  if (issues.length === 0) return
  print()
  printTable(
    [
      ['turns', 'group_by'],
      ...issues.slice(0, 20).map((issue) => [formatCount(issue.turns), excerpt(issue.groupBy.join(', '))]),
    ],
    [true],
  )
  print(`\n${paint('bold', 'Examples')}`)
  for (const example of examples.slice(0, 10)) print(printable(`  ${example.turnId}  ${excerpt(example.message, 160)}`))
}

export async function testAlerts(destination: Destination): Promise<void> {
  const results = await withClient(destination, { create: false, sendsAlerts: true }, (client) =>
    callApi<AlertTest[]>(client, '/api/alerts/test', {}),
  )
  if (results.length === 0)
    throw new UsageError(
      'There are no alert targets. Add one on the Rules page, or under "alerts" in tracehound.yaml: see docs/alerts.md.',
    )
  for (const { target, error } of results) print(printable(`${target}: ${error ?? 'sent'}`))
  if (results.some(({ error }) => error)) process.exitCode = 2
}
