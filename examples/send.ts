import { Command, InvalidArgumentError } from 'commander'
import { runCommand } from './command.ts'
import { fill } from './fill.ts'

function httpUrl(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text
  throw new InvalidArgumentError('Give an address such as http://127.0.0.1:4318.')
}

await runCommand(
  new Command('npx tsx examples/send.ts')
    .description('Sends a simulated week of a shop agent to a running Tracehound.')
    .requiredOption('--server <url>', 'the address of the server', httpUrl)
    .action(({ server }) => fill(server, 'To start afresh, run the server on another data folder.')),
)
