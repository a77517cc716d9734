import { type Command, InvalidArgumentError } from 'commander'
import { count } from '../arguments.ts'
import { command, subcommand, withDestination } from '../usage.ts'

const commands = (): Promise<typeof import('../commands/prompts.ts')> => import('../commands/prompts.ts')

function version(text: string): number {
  if (!/^v?\d{1,9}$/i.test(text)) throw new InvalidArgumentError('A version is a whole number, such as 2.')
  return Number(text.replace(/v/i, ''))
}

export function declarePrompts(program: Command): void {
  const prompts = withDestination(
    command(program, 'prompts', "list your prompts and Tracehound's own", 'prompts', 'prompts get support'),
  )
    .option('--json', 'print JSON')
    .action(async (options) => (await commands()).listPrompts(options))

  subcommand(prompts, 'show <name>', 'its versions and switches', 'prompts show assistant').action(
    async (name, _, self) => (await commands()).showPrompt(name, self.optsWithGlobals()),
  )

  subcommand(
    prompts,
    'get <name>',
    'print only its text',
    'prompts get support > prompt.txt',
    'prompts get assistant 0',
  )
    .argument('[version]', 'default: the one in use', version)
    .action(async (name, wanted, _, self) => (await commands()).getPrompt(name, wanted, self.optsWithGlobals()))

  subcommand(
    prompts,
    'save <name> <file>',
    'save a file as a version, and do not switch to it; "-" reads standard input',
    'prompts save support prompt.txt --note "Say when a refund fails"',
  )
    .option('--note <text>', 'why')
    .option('--parent <version>', 'the version that it changes (default: the one in use)', version)
    .action(async (name, file, _, self) => (await commands()).savePrompt(name, file, self.optsWithGlobals()))

  subcommand(prompts, 'lift <turn>', "save a turn's system prompt as a version", 'prompts lift TURN_ID --name support')
    .option('--name <name>', "default: the prompt with that text, or one named for the turn's agent")
    .option('--exchange <number>', 'which request, in a turn that holds several', count)
    .action(async (turn, _, self) => (await commands()).liftPrompt(turn, self.optsWithGlobals()))

  subcommand(
    prompts,
    'diff <name>',
    'what changes between two versions',
    'prompts diff support',
    'prompts diff support 1 3',
  )
    .argument('[from]', 'default: the one in use or, if that is the latest, its parent', version)
    .argument('[to]', 'default: the latest', version)
    .action(async (name, from, to, _, self) =>
      (await commands()).diffPrompt(name, { from, to }, self.optsWithGlobals()),
    )

  subcommand(prompts, 'use <name>', 'switch the version in use', 'prompts use support 2')
    .argument('<version>', 'the version to switch to', version)
    .action(async (name, wanted, _, self) => (await commands()).switchPrompt(name, wanted, self.optsWithGlobals()))

  subcommand(prompts, 'back <name>', 'undo the latest switch', 'prompts back support').action(async (name, _, self) =>
    (await commands()).switchPrompt(name, undefined, self.optsWithGlobals()),
  )
}
