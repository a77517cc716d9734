import { resolve } from 'node:path'
import { Command } from 'commander'
import { port } from '../cli/arguments.ts'
import { type ServeOptions, serve } from '../cli/commands/serve.ts'
import { parseConfig } from '../cli/config.ts'
import { print } from '../cli/terminal.ts'
import { runCommand } from './command.ts'
import { fill } from './fill.ts'

async function demo(options: Omit<ServeOptions, 'host'>): Promise<void> {
  // With no config file, so that the demo's faults set off none of the user's alerts.
  const server = await serve({ ...options, host: '127.0.0.1' }, parseConfig({}))
  print()
  try {
    await fill(
      server.url,
      `To start afresh, stop the demo and delete ${resolve(options.data)}, or use another --data.`,
      server.key,
    )
  } catch (error) {
    await server.close()
    throw error
  }
  print('Press Ctrl-C to stop.')
}

await runCommand(
  new Command('npm run demo --')
    .description('Starts Tracehound, and fills it with a simulated week of a shop agent.')
    .option('--port <port>', 'for OTLP over HTTP, the API and the web app', port, 4318)
    .option('--grpc-port <port>', 'for OTLP over gRPC', port, 4317)
    .option('--data <dir>', 'the data folder', '.tracehound-demo')
    .action(demo),
)
