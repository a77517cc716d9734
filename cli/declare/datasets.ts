import { type Command, Option } from 'commander'
import { count } from '../arguments.ts'
import { command, subcommand, withDestination } from '../usage.ts'

const reading = (): Promise<typeof import('../commands/datasets.ts')> => import('../commands/datasets.ts')
const changing = (): Promise<typeof import('../commands/dataset-changes.ts')> =>
  import('../commands/dataset-changes.ts')

// Not --version, which is the program's own.
const atOption = (): Option => new Option('--at <version>', 'as it was then (default: the latest)').argParser(count)

export function declareDatasets(program: Command): void {
  const datasets = withDestination(
    command(program, 'datasets', 'list the sets of test cases', 'datasets', 'datasets add refund-loops --issue 3fa8'),
  )
    .option('--json', 'print JSON')
    .action(async (options) => (await reading()).listDatasets(options))

  subcommand(datasets, 'show <name>', 'its cases and latest versions', 'datasets show refund-loops --search parcel')
    .option('--search <words>', 'only the cases with these in their id, input or expectations')
    .addOption(atOption())
    .action(async (name, _, self) => (await reading()).showDataset(name, self.optsWithGlobals()))

  subcommand(
    datasets,
    'add <name>',
    "copy a turn, a session or an issue's examples into it; it is made if there is none",
    'datasets add refund-loops --issue 3fa8 --collect',
    'datasets add smoke --session sess-1 --project shop',
  )
    .option('--turn <id>', 'this turn')
    .option('--exchange <number>', 'only this request of the turn, counted from 1', count)
    .option('--session <id>', 'every turn of this session')
    .option('--project <name>', 'of the session')
    .option('--issue <id>', "this issue's worst turns")
    .option('--examples <count>', "how many of the issue's turns (default: 20)", count)
    .option('--collect [count]', "keep adding the issue's new turns, up to this many cases (default: 100)", count)
    .action(async (name, _, self) => (await changing()).addCases(name, self.optsWithGlobals()))

  subcommand(datasets, 'export <name>', 'print it as JSON Lines', 'datasets export refund-loops > refund-loops.jsonl')
    .addOption(atOption())
    .action(async (name, _, self) => (await reading()).exportDataset(name, self.optsWithGlobals()))

  subcommand(
    datasets,
    'import <name> <file>',
    'take all of a JSON Lines file, or none of it; "-" reads standard input',
    'datasets import refund-loops refund-loops.jsonl --replace',
  )
    .option('--replace', 'also remove the cases that the file lacks')
    .option('--note <text>', 'for the version')
    .action(async (name, file, _, self) => (await changing()).importDataset(name, file, self.optsWithGlobals()))

  subcommand(
    datasets,
    'synthesise <name> [ids...]',
    'have a model write variations of these real cases, or of all',
    'datasets synthesise refund-loops --each 2 --guidance "Impatient customers"',
  )
    .option('--each <count>', 'how many of each case (default: 3)', count)
    .option('--guidance <text>', 'what should vary')
    .action(async (name, ids, _, self) => (await changing()).synthesise(name, ids, self.optsWithGlobals()))

  subcommand(datasets, 'remove <name> <ids...>', 'remove cases', 'datasets remove refund-loops late-order').action(
    async (name, ids, _, self) => (await changing()).removeCases(name, ids, self.optsWithGlobals()),
  )

  subcommand(datasets, 'restore <name>', 'go back to an earlier version', 'datasets restore refund-loops 2')
    .argument('<version>', 'its number', count)
    .action(async (name, version, _, self) => (await changing()).restore(name, version, self.optsWithGlobals()))

  subcommand(datasets, 'stop <name>', 'stop collecting issues', 'datasets stop refund-loops')
    .option('--issue <id>', 'only this one')
    .action(async (name, _, self) => (await changing()).stopCollecting(name, self.optsWithGlobals()))

  subcommand(datasets, 'delete <name>', 'delete it for good, with all its versions', 'datasets delete smoke').action(
    async (name, _, self) => (await changing()).deleteDataset(name, self.optsWithGlobals()),
  )
}
