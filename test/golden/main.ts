// `npm run eval`: see docs/golden-set.md. It is here, and not in bench/, because it needs the tests' scripted model.
import { Command, Option } from 'commander'
import { measure } from '../../bench/golden/measure.ts'
import { describeTruth } from '../../bench/golden/question.ts'
import { QUESTIONS } from '../../bench/golden/questions/index.ts'
import { PLAN_MODES } from '../../bench/golden/report.ts'
import { solveOnWeek } from '../../bench/golden/week.ts'
import { count } from '../../cli/arguments.ts'
import { parseConfig } from '../../cli/config.ts'
import { UsageError } from '../../cli/errors.ts'
import { withTemporaryServer } from '../../cli/eval/temporary-server.ts'
import { printEvaluation } from '../../cli/eval/text.ts'
import { print, printTable } from '../../cli/terminal.ts'
import { runCommand } from '../../examples/command.ts'
import { startModelServer } from '../support/model-server.ts'
import { replayRegressions } from './replay.ts'

/** It reads no key and no config file, so it is the same on every machine. */
async function check({ list }) {
  // By an exit, the temporary data is removed.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130))
  const model = await startModelServer('compatible')
  await withTemporaryServer({ config: parseConfig({}), env: model.env }, async ({ url, evals }) => {
    const solved = await solveOnWeek(url, QUESTIONS)
    if (list) {
      const rows = solved.map(({ id, writtenBy, truth, form, text }) => [
        id,
        writtenBy,
        describeTruth(truth, form),
        text,
      ])
      return printTable([['Id', 'Written by', 'Answer', 'Question'], ...rows])
    }
    print("The assistant's regression cases (model-written), in both plan modes:\n")
    const evaluation = await replayRegressions(evals, model)
    printEvaluation(evaluation)
    process.exitCode = evaluation.exitCode
    print("The model's replies are scripted, so this tests the harness and its SQL, not a model.")
    print(`\n${solved.length} golden questions (model-written): each reference query gives an answer of its kind.`)
    print('No model was asked them. To measure one: npm run eval -- --model PROVIDER:ID')
  }).finally(model.close)
}

await runCommand(
  new Command('npm run eval --')
    .description("Replays the assistant's regression cases. With --model, puts the golden questions to that model.")
    .addOption(new Option('--list', 'print the questions with their answers').conflicts('model'))
    .option('--model <name>', 'such as anthropic:claude-haiku-5-5')
    .addOption(new Option('--plan <mode>', 'only this plan mode (default: both, compared)').choices(PLAN_MODES))
    .option('--filter <words...>', 'only the questions whose id holds one of these')
    .option('--repeats <count>', 'how often to ask each', count, 1)
    .option('--concurrency <count>', 'how many at a time', count, 4)
    .option('--config <file>', "for prices and the assistant's limits (default: tracehound.yaml, if there is one)")
    .action((options, self) => {
      if (options.model?.trim()) return measure(options)
      const stray = Object.keys(options).find((key) => key !== 'list' && self.getOptionValueSource(key) === 'cli')
      if (stray) throw new UsageError(`--${stray} needs a model, as in --model anthropic:claude-haiku-5-5.`)
      return check(options)
    }),
)
