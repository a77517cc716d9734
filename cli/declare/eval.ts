import type { Command } from 'commander'
import { count, port } from '../arguments.ts'
import { command, configOption } from '../usage.ts'
import { withTarget } from './target.ts'

export function declareEval(program: Command): void {
  withTarget(
    command(
      program,
      'eval <file>',
      "run a dataset's JSON Lines file with no server, and exit with 1 on a regression",
      'eval cases.jsonl --prompt-file prompt.md --save-baseline baseline.jsonl',
      'eval cases.jsonl --command "python agent.py" --baseline baseline.jsonl --junit report.xml',
      'eval cases.jsonl --url http://127.0.0.1:8000/replay --repeats 3',
    ),
  )
    .option('--repeats <count>', 'trials of each case, all of which must pass', count, 1)
    .option('--concurrency <count>', 'trials at a time', count, 4)
    .option('--baseline <file>', 'forgive the failures that this earlier run had')
    .option('--save-baseline <file>', 'write this run as a baseline')
    .option('--junit <file>', 'write JUnit XML')
    .option('--json', 'print JSON, with every transcript')
    .option('--traces <paths...>', 'trace files to load first, for the assistant to query')
    .option('--port <port>', "for the agent's spans over HTTP (default: 4318 with --url, else any free one)", port)
    .option('--grpc-port <port>', 'for those over gRPC (default: 4317 with --url and no --port)', port)
    .option('--host <address>', 'the address to take spans on', '127.0.0.1')
    .addOption(configOption())
    .action(async (file, options) => (await import('../commands/eval.ts')).evalFile(file, options))
}
