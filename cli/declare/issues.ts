import { type Command, Option } from 'commander'
import { command, subcommand, withDestination } from '../usage.ts'

const load = (): Promise<typeof import('../commands/issues.ts')> => import('../commands/issues.ts')

const reasonOption = (): Option => new Option('--reason <text>', 'why; it steers the investigator')

export function declareIssues(program: Command): void {
  const issues = withDestination(
    command(
      program,
      'issues',
      'list what to fix, by impact',
      'issues',
      'issues --project shop --state all',
      'issues show 3fa8',
    ),
  )
    .option('--project <name>', 'only this project')
    .option('--state <states>', 'any of open, regressed, resolved and muted, or all', 'open,regressed')
    .option('--json', 'print JSON')
    .action(async (options) => (await load()).listIssues(options))

  subcommand(
    issues,
    'show <id>',
    'its latest report, trend, what sets its turns apart, advice and examples',
    'issues show 3fa8',
    'issues show 3fa8 --prompt > fix.md',
  )
    .option('--prompt', 'print only the report, as a prompt for a coding agent')
    .action(async (id, _, self) => (await load()).showIssue(id, self.optsWithGlobals()))

  subcommand(
    issues,
    'resolve <id>',
    'mark it as fixed; it regresses if a later turn has it',
    'issues resolve 3fa8',
    'issues resolve 3fa8 --since 2026-12-01T09:00:00Z',
  )
    .option('--since <time>', 'when the fix went live, in ISO 8601 (default: now)')
    .addOption(reasonOption())
    .action(async (id, _, self) => (await load()).setIssueState(id, 'resolved', self.optsWithGlobals()))

  subcommand(
    issues,
    'mute <id>',
    'hide it, and send no alerts for it',
    'issues mute 3fa8 --reason "It is meant to poll"',
  )
    .addOption(reasonOption())
    .action(async (id, _, self) => (await load()).setIssueState(id, 'muted', self.optsWithGlobals()))

  subcommand(issues, 'reopen <id>', 'undo resolve or mute', 'issues reopen 3fa8').action(async (id, _, self) =>
    (await load()).setIssueState(id, 'open', self.optsWithGlobals()),
  )
}
