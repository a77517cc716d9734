import { type Command, Option } from 'commander'
import { count } from '../arguments.ts'
import { command, withDestination } from '../usage.ts'
import { withTarget } from './target.ts'

export function declareReplay(program: Command): void {
  const replay = command(
    program,
    'replay <turn>',
    'try a turn again: on a model with the recorded tool results, on your agent, or on the assistant',
    'replay 4bf92f3577b34da6a3ce929d0e0e4736 --prompt-file shorter.md',
    'replay 4bf92f3577b34da6a3ce929d0e0e4736 --exchange 3 --model openai:gpt-5-mini',
    'replay 4bf92f3577b34da6a3ce929d0e0e4736 --command "python agent.py" --json',
  ).option('--exchange <number>', 'which request, where the turn has several', count)
  withTarget(replay).addOption(
    new Option('--prompt <name>', 'a stored prompt, as NAME or NAME@VERSION').conflicts(['promptFile', 'skill']),
  )
  withDestination(replay)
    .option('--json', 'print JSON')
    .action(async (turn, options) => (await import('../commands/replay.ts')).replay(turn, options))
}
