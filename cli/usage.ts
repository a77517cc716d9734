import { type Command, Option } from 'commander'
import { UsageError } from './errors.ts'

// What the commands' declarations share.

export const dataOption = (): Option =>
  new Option('--data <dir>', 'the data folder').env('TRACEHOUND_DATA').default('.tracehound')
export const storeOption = (): Option =>
  new Option(
    '--store <url>',
    'where telemetry is: duckdb (default), or clickhouse://USER:PASSWORD@HOST:8123/DATABASE',
  ).env('TRACEHOUND_STORE')
export const adoptOption = (): Option =>
  new Option('--adopt', 'take over a ClickHouse database whose data folder is lost')
export const configOption = (): Option =>
  new Option('--config <file>', 'the config file (default: tracehound.yaml, if there is one)').env('TRACEHOUND_CONFIG')

export function examplesText(...examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  tracehound ${example}`).join('\n')}`
}

export function command(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', examplesText(...examples))
}

/** It takes its parent's options too. */
export function subcommand(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  return command(parent, usage, description, ...examples).configureHelp({ showGlobalOptions: true })
}

/** For a command that talks to a server, or opens the data folder itself when no server holds it. */
export function withDestination(client: Command): Command {
  return client
    .option('--server <url>', 'a running server (default: whichever holds the data folder)')
    .addOption(new Option('--key <key>', 'for a server that requires one').env('TRACEHOUND_KEY'))
    .addOption(dataOption())
    .addOption(storeOption())
    .addOption(configOption())
}

/** Call it once all is declared, since a subcommand copies its parent's settings when it is made. */
export function explainMistakes(one: Command, path: string = one.name()): void {
  one.showHelpAfterError(`See "${path} --help".`)
  for (const child of one.commands) explainMistakes(child, `${path} ${child.name()}`)
  if (!one.parent || one.commands.length === 0) return
  // A command that also runs alone would only call "issues list" or "issues 3fa8" too many arguments.
  one.allowExcessArguments().hook('preAction', (_, running) => {
    if (running !== one || one.args.length === 0) return
    const names = one.commands.map((child) => child.name()).join(', ')
    throw new UsageError(
      `"${path}" has no command "${one.args[0]}". Run it alone for the list, or with one of: ${names}.`,
    )
  })
}
