import { loadConfig } from '../../cli/config.ts'
import { DEMO_PROJECT } from '../../cli/demo-agent.ts'
import { UsageError } from '../../cli/errors.ts'
import { withTemporaryServer } from '../../cli/eval/temporary-server.ts'
import { type Pace, tryAll } from '../../cli/eval/trials.ts'
import { watchForInterrupt } from '../../cli/interrupt.ts'
import { warn } from '../../cli/terminal.ts'
import { caseSchema } from '../../evals/case.ts'
import type { Trial } from '../../evals/experiments/trial.ts'
import type { Evals } from '../../evals/index.ts'
import { formatCount } from '../../store/format.ts'
import { faultIn } from './grade.ts'
import { promptOf } from './question.ts'
import { QUESTIONS } from './questions/index.ts'
import { type Asked, PLAN_MODES, type PlanMode, printReport } from './report.ts'
import { type Solved, solveOnWeek } from './week.ts'

interface MeasureOptions extends Omit<Pace, 'signal'> {
  model: string
  plan?: PlanMode
  filter?: string[]
  config?: string
}

/** Wrong answers are its result, and no failure. It exits with 2 if any question could not be asked. */
export async function measure(options: MeasureOptions): Promise<void> {
  const { model, filter, repeats } = options
  const stray = filter?.find((words) => !QUESTIONS.some(({ id }) => id.includes(words)))
  if (stray) throw new UsageError(`No question's id holds "${stray}". --list shows them.`)
  const questions = QUESTIONS.filter(({ id }) => filter?.some((words) => id.includes(words)) ?? true)
  const interrupted = (): void => {
    warn('Interrupted.')
    process.exitCode = 130
  }
  const { signal } = watchForInterrupt(interrupted)
  const asked = await withTemporaryServer({ config: loadConfig(options.config), env: process.env }, async (server) => {
    server.evals.replayer.vet({ type: 'assistant', model })
    warn(`Loading the demo's week, for ${formatCount(questions.length, 'question')}...`)
    return askAll(server.evals, await solveOnWeek(server.url, questions), { ...options, signal })
  })
  printReport(model, asked)
  if (signal.aborted) interrupted()
  else if (asked.some(({ results }) => results.filter(({ outcome }) => outcome !== 'error').length < repeats))
    process.exitCode = 2
}

/** An answer that the harness had to force is a wrong one. */
function askAll({ tryCase }: Evals, questions: Solved[], options: MeasureOptions & Pace): Promise<Asked[]> {
  const { model, signal } = options
  const plans = options.plan ? [options.plan] : PLAN_MODES
  const items = questions.flatMap((question, index) => {
    const input = promptOf(question)
    const tried = caseSchema.parse({ id: question.id, input, expect: [], source: { project: DEMO_PROJECT } })
    // The modes take turns to go first, so that a provider's slow minute hits both alike.
    return (index % 2 ? plans.toReversed() : plans).map((plan) => ({ question, plan, tried }))
  })
  return tryAll(items, options, async ({ question: { truth, form }, plan, tried }): Promise<Trial> => {
    const trial = await tryCase(tried, { target: { type: 'assistant', model, settings: { plan } } }, signal)
    if (trial.replay.ended !== 'answered') return trial
    const fault = faultIn(trial.replay.output ?? '', truth, form)
    return { ...trial, outcome: fault ? 'fail' : 'pass', why: fault ?? '' }
  })
}
