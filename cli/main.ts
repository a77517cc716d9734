#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import { SEVERITIES } from '../store/finding.ts'
import { UsageError } from './errors.ts'
import { VERSION } from './package.ts'
import { warn } from './terminal.ts'

// Commands are loaded when they run, so that --help need not load a database.

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.')
  return Number(text)
}

const dataOption = (): Option =>
  new Option('--data <dir>', 'the data folder').env('TRACEHOUND_DATA').default('.tracehound')
const configOption = (): Option =>
  new Option('--config <file>', 'the config file (default: tracehound.yaml, if there is one)').env('TRACEHOUND_CONFIG')

const program = new Command('tracehound')
  .description("Finds the loops, retries and slow turns in your AI agents' OpenTelemetry traces.")
  .version(VERSION)
  .exitOverride()

function command(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  const help = `\nExamples:\n${examples.map((example) => `  tracehound ${example}`).join('\n')}`
  return parent.command(usage).description(description).addHelpText('after', help)
}

/** For a command that talks to a server, or opens the data folder itself when no server holds it. */
function withDestination(client: Command): Command {
  return client
    .option('--server <url>', 'a running server (default: whichever holds the data folder)')
    .addOption(dataOption())
    .addOption(configOption())
}

command(
  program,
  'serve',
  'receive traces, and serve the API and the web app',
  'serve',
  'serve --port 8080 --data traces',
)
  .option('--port <port>', 'for OTLP over HTTP, the API and the web app', port, 4318)
  .option('--grpc-port <port>', 'for OTLP over gRPC', port, 4317)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .addOption(dataOption())
  .addOption(configOption())
  .action(async (options) => void (await (await import('./commands/serve.ts')).serve(options)))

command(
  program,
  'scan <paths...>',
  'check trace files or folders, and keep nothing',
  'scan traces/',
  'scan run.json --json --fail-on high',
)
  .option('--json', 'print JSON')
  .addOption(new Option('--fail-on <severity>', 'exit with 1 on a finding this severe or worse').choices(SEVERITIES))
  .addOption(configOption())
  .action(async (paths, options) => (await import('./commands/scan.ts')).scan(paths, options))

withDestination(
  command(
    program,
    'import <paths...>',
    'store trace files or folders',
    'import traces/',
    'import run.pb.gz --project staging',
  ),
)
  .option('--project <name>', 'the project to put them in (default: what their spans say)')
  .action(async (paths, options) => (await import('./commands/import.ts')).importFiles(paths, options))

withDestination(
  command(
    program,
    'sql <statement>',
    'run one SELECT over the views; "-" reads it from standard input',
    'sql "SELECT tool, count(*) FROM tool_calls GROUP BY tool"',
    'sql "DESCRIBE turns"',
  ),
)
  .option('--json', 'print JSON, with long values whole')
  .action(async (statement, options) => (await import('./commands/sql.ts')).sql(statement, options))

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await program.parseAsync()
} catch (error) {
  // Exit code 1 is kept for --fail-on.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2
  if (error instanceof UsageError) warn(error.message)
  else if (!(error instanceof CommanderError)) console.error(error)
}
