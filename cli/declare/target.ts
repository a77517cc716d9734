import { type Command, Option } from 'commander'
import { count } from '../arguments.ts'

/** The flags that say what to replay against. `cli/replay/target.ts` reads them. */
export function withTarget(command: Command): Command {
  const ownAgent = ['model', 'assistant', 'plan', 'maxSteps', 'skill']
  const ofAssistant = (flags: string, description: string): Option =>
    new Option(flags, description).implies({ assistant: true })
  return command
    .option('--model <name>', "such as anthropic:claude-haiku-5-5 (default: the chat's)")
    .addOption(new Option('--url <url>', 'post each case to your agent').conflicts([...ownAgent, 'command']))
    .addOption(new Option('--command <line>', 'run your agent, with the case on standard input').conflicts(ownAgent))
    .option('--assistant', "ask Tracehound's assistant, with its real tools")
    .addOption(ofAssistant('--plan <mode>', 'how the assistant plans').choices(['tool', 'inline']))
    .addOption(ofAssistant('--max-steps <count>', "the assistant's limit of steps").argParser(count))
    .option('--prompt-file <file>', 'a system prompt, in place of the recorded one')
    .addOption(ofAssistant('--skill <name>', "have --prompt-file replace this skill of the assistant's"))
}
