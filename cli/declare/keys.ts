import { type Command, Option } from 'commander'
import { ROLES } from '../../api/access/caller.ts'
import { command, subcommand, withDestination } from '../usage.ts'

const load = (): Promise<typeof import('../commands/keys.ts')> => import('../commands/keys.ts')

export function declareKeys(program: Command): void {
  const keys = withDestination(
    command(program, 'keys', 'list who may send, read and administer', 'keys', 'keys create admin --role admin'),
  )
    .option('--json', 'print JSON')
    .action(async (options) => (await load()).listKeys(options))

  subcommand(
    keys,
    'create <name>',
    'make a key, and show it once; from the first on, keys are required',
    'keys create support --role viewer',
    'keys create shop-agent --role ingest --project shop',
  )
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).makeOptionMandatory())
    .option('--project <name>', 'for an ingest key: the project that all it sends goes to')
    .action(async (name, _, self) => (await load()).createKey(name, self.optsWithGlobals()))

  subcommand(keys, 'revoke <name>', 'revoke a key, and sign out whoever used it', 'keys revoke support').action(
    async (name, _, self) => (await load()).revokeKey(name, self.optsWithGlobals()),
  )

  subcommand(keys, 'reset', 'revoke all keys, after which none is needed on loopback', 'keys reset').action(
    async (_, self) => (await load()).resetKeys(self.optsWithGlobals()),
  )
}
