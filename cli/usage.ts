import { type Command, Option } from 'commander'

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
