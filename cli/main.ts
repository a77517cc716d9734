#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander'
import { SEVERITIES } from '../store/finding.ts'
import { port } from './arguments.ts'
import { declareData } from './declare/data.ts'
import { declareDatasets } from './declare/datasets.ts'
import { declareEval } from './declare/eval.ts'
import { declareIssues } from './declare/issues.ts'
import { declareKeys } from './declare/keys.ts'
import { declarePrompts } from './declare/prompts.ts'
import { declareReplay } from './declare/replay.ts'
import { declareRules } from './declare/rules.ts'
import { UsageError } from './errors.ts'
import { VERSION } from './package.ts'
import { warn } from './terminal.ts'
import {
  adoptOption,
  command,
  configOption,
  dataOption,
  examplesText,
  explainMistakes,
  storeOption,
  withDestination,
} from './usage.ts'

// Commands are loaded when they run, so that --help need not load a database.

const program = new Command('tracehound')
  .description("Finds the loops, retries and slow turns in your AI agents' OpenTelemetry traces.")
  .version(VERSION)
  .addHelpText('after', examplesText('serve', 'scan traces/', 'issues', 'doctor'))
  .exitOverride()

command(
  program,
  'serve',
  'receive traces, and serve the API and the web app',
  'serve',
  'serve --port 8080 --data traces',
  'serve --store clickhouse://localhost/tracehound',
  'serve --role collector --store clickhouse://localhost/tracehound --main http://localhost:4318 --port 4319',
)
  .option('--port <port>', 'for OTLP over HTTP, the API and the web app', port, 4318)
  .option('--grpc-port <port>', 'for OTLP over gRPC', port, 4317)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .addOption(dataOption())
  .addOption(configOption())
  .addOption(storeOption())
  .addOption(adoptOption())
  .addOption(
    new Option('--role <role>', 'a collector only takes traces, into ClickHouse')
      .choices(['main', 'collector'])
      .default('main'),
  )
  .addOption(new Option('--main <url>', "for a collector: its main node's address").env('TRACEHOUND_MAIN'))
  .addOption(
    new Option('--key <key>', "for a collector: an admin's key, if the main node requires one").env('TRACEHOUND_KEY'),
  )
  .action(async (options, self) => {
    if (options.role !== 'collector' && self.getOptionValueSource('main') === 'cli')
      throw new UsageError('--main is for a collector. Add --role collector.')
    const { serveCollector, serveWithConfigFile } = await import('./commands/serve.ts')
    await (options.role === 'collector' ? serveCollector : serveWithConfigFile)(options)
  })

command(
  program,
  'scan <paths...>',
  'check trace files or folders, and keep nothing; "-" is standard input',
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
    'store trace files or folders; "-" is standard input',
    'import traces/',
    'import run.pb.gz --project staging',
  ),
)
  .option('--project <name>', 'the project to put them in (default: what their spans say)')
  .action(async (paths, options) => (await import('./commands/import.ts')).importFiles(paths, options))

withDestination(
  command(
    program,
    'export',
    'write stored spans and log records as OTLP/JSON Lines, or the views as Parquet',
    'export --output all.jsonl.gz',
    'export --project shop --last 7d > week.jsonl',
    'export --format parquet --output tables',
  ),
)
  .option('--project <name>', 'only this project')
  .option('--session <id>', 'only this session')
  .option('--turn <id>', 'only this turn')
  .option('--from <time>', 'only turns that began at or after this time or date, in ISO 8601')
  .option('--to <time>', 'only turns that began before it')
  .addOption(new Option('--last <stretch>', 'only turns of the last 90m, 24h, 7d, 2w…').conflicts(['from', 'to']))
  .addOption(new Option('--format <format>', 'what to write').choices(['otlp', 'parquet']).default('otlp'))
  .option('--view <names...>', 'for Parquet: only these views')
  .option('-o, --output <path>', 'a file, gzipped if it ends in .gz (default: standard output); for Parquet, a folder')
  .action(async (options) => (await import('./commands/export.ts')).exportTraces(options))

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

withDestination(
  command(
    program,
    'ask <question>',
    'ask the assistant about your traces; "-" reads the question from standard input',
    'ask "Why was checkout slow yesterday?"',
    'ask "What should we fix first?" --project shop --json',
  ),
)
  .option('--json', 'print only { answer, ended }')
  .option('--chat <id>', 'go on with this chat (default: start a new one)')
  .option('--project <name>', 'the project that the question is about')
  .option('--user <name>', 'whose chats and memory to use')
  .action(async (question, options) => (await import('./commands/ask.ts')).ask(question, options))

withDestination(
  command(
    program,
    'investigate',
    'run the investigator once: it explains issues, and reads turns that no rule flagged',
    'investigate --project shop',
    'investigate --issue 3fa8 --json',
  ),
)
  .option('--project <name>', 'only this project')
  .addOption(new Option('--issue <id>', 'only explain this issue, also if it has a report').conflicts('project'))
  .option('--json', 'print only { run, reports, drafts }')
  .action(async (options) => (await import('./commands/investigate.ts')).investigate(options))

withDestination(
  command(
    program,
    'mcp',
    'give a coding agent the read tools, by MCP on standard input and output',
    'mcp --data /path/to/.tracehound',
    'mcp --server http://127.0.0.1:4318',
  ),
).action(async (options) => (await import('./commands/mcp.ts')).mcp(options))

withDestination(
  command(
    program,
    'doctor',
    'check the ports, the data folder, the model, what has been arriving and what it lacks',
    'doctor',
    'doctor --server http://127.0.0.1:8080',
  ),
)
  .option('--port <port>', 'the HTTP port that a server would take', port, 4318)
  .option('--grpc-port <port>', 'its gRPC port', port, 4317)
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./commands/doctor.ts')).doctor(options))

for (const declare of [
  declareIssues,
  declareRules,
  declareData,
  declareDatasets,
  declareReplay,
  declarePrompts,
  declareEval,
  declareKeys,
])
  declare(program)
explainMistakes(program)

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await program.parseAsync()
} catch (error) {
  // Exit code 1 is kept for --fail-on, and for a run that did not get done.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2
  if (error instanceof UsageError) warn(error.message)
  else if (!(error instanceof CommanderError)) console.error(error)
}
