import type { Command } from 'commander'
import { count } from '../arguments.ts'
import { command, subcommand, withDestination } from '../usage.ts'

const load = (): Promise<typeof import('../commands/rules.ts')> => import('../commands/rules.ts')

export function declareRules(program: Command): void {
  const rules = withDestination(
    command(
      program,
      'rules',
      'list the rules, with their findings and precision',
      'rules',
      'rules test tracehound-rules/large-refund.sql',
    ),
  )
    .option('--project <name>', 'only this project')
    .option('--json', 'print JSON')
    .action(async (options) => (await load()).listRules(options))

  subcommand(
    rules,
    'test <file>',
    'try a SQL rule on stored turns, and save nothing',
    'rules test large-refund.sql --project shop',
  )
    .option('--turns <count>', 'how many of the latest turns (default: 10000)', count)
    .action(async (file, _, self) => (await load()).testRule(file, self.optsWithGlobals()))

  const alerts = withDestination(command(program, 'alerts', 'check the alert targets', 'alerts test'))

  subcommand(alerts, 'test', 'send a test alert to each target', 'alerts test').action(async (_, self) =>
    (await load()).testAlerts(self.optsWithGlobals()),
  )
}
