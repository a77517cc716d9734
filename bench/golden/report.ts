import type { Tried } from '../../cli/eval/standing.ts'
import { print, printSection, printTable } from '../../cli/terminal.ts'
import { compare, type Ratio, summarise } from '../../evals/experiments/compare.ts'
import { VERDICTS } from '../../evals/experiments/digest.ts'
import { mean } from '../../evals/experiments/interval.ts'
import { type Observation, observe, tally } from '../../evals/experiments/observation.ts'
import { excerpt, formatCount, formatDuration, formatUsd } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { GoldenQuestion } from './question.ts'

export const PLAN_MODES = ['tool', 'inline'] as const
export type PlanMode = (typeof PLAN_MODES)[number]

export interface Asked extends Tried {
  question: GoldenQuestion
  plan: PlanMode
}

type Format = (value: number) => string

export function printReport(model: string, asked: Asked[]): void {
  const plans = PLAN_MODES.filter((plan) => asked.some((one) => one.plan === plan))
  const inMode = (plan: PlanMode, among = asked): Asked[] => among.filter((one) => one.plan === plan)
  const linesOf = (wanted: string): string[] =>
    asked.flatMap(({ question, plan, results }) =>
      results.flatMap(({ outcome, why }) =>
        outcome === wanted ? `${question.id} (${plan}): ${excerpt(why, 300)}` : [],
      ),
    )
  printSection('Wrong', linesOf('fail'))
  printSection('Could not be asked, and so not counted', linesOf('error'))

  print()
  const topics = [...groupBy(asked, ({ question }) => question.topic)]
  printTable(
    [
      ['Right, by topic', ...plans],
      ...topics.map(([topic, among]) => [topic, ...plans.map((plan) => scoreOf(inMode(plan, among)))]),
    ],
    [false, true, true],
  )
  print(`\n${model} on ${formatCount(asked.length / plans.length, 'model-written question')}\n`)
  printTable(
    [
      ['Plan mode', 'Right', 'Accuracy', 'Mean steps', 'Mean time', 'Mean tokens', 'Mean cost', 'Total cost'],
      ...plans.map((plan) => [plan, ...figuresOf(inMode(plan))]),
    ],
    [false, ...Array<boolean>(7).fill(true)],
  )
  if (plans.length > 1) printComparison(observationsOf(inMode('tool')), observationsOf(inMode('inline')))
}

function observationsOf(asked: Asked[]): Observation[] {
  return asked.flatMap(({ tried, results }) => results.map((trial) => observe(tried, trial)))
}

function scoreOf(asked: Asked[]): string {
  const { pass, fail } = tally(observationsOf(asked))
  return `${pass} of ${pass + fail}`
}

/** The mean of nothing is NaN. */
function shown(value: number | null, format: Format): string {
  return value === null || Number.isNaN(value) ? 'unknown' : format(value)
}

function figuresOf(asked: Asked[]): string[] {
  const { trials, durationMs, tokens, costUsd } = summarise(observationsOf(asked))
  const counted = asked.flatMap(({ results }) => results).filter(({ outcome }) => outcome !== 'error')
  const costs = counted.flatMap(({ replay }) => replay.costUsd ?? [])
  return [
    scoreOf(asked),
    shown(trials.pass / counted.length, (share) => `${(100 * share).toFixed(1)}%`),
    shown(mean(counted.flatMap(({ replay }) => replay.modelCalls ?? [])), (steps) => steps.toFixed(1)),
    shown(durationMs, formatDuration),
    shown(tokens, formatCount),
    shown(costUsd, formatUsd),
    shown(costs.length === counted.length ? mean(costs) * costs.length : null, formatUsd),
  ]
}

function printComparison(tool: Observation[], inline: Observation[]): void {
  const { quality, durationMs, tokens, costUsd, cases } = compare(tool, inline)
  const cells = (value: number | null, { interval, verdict }: Omit<Ratio, 'ratio'>, format: Format): string[] => [
    shown(value, format),
    interval?.map(format).join(' to ') ?? '',
    value === null ? '' : VERDICTS[verdict],
  ]
  const points: Format = (share) => `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}`
  const ratio = (of: Ratio): string[] => cells(of.ratio, of, (value) => `×${value.toFixed(2)}`)
  print()
  printTable([
    ['inline against tool', 'Change', '95%, paired by question', 'Verdict'],
    ['Accuracy, in points', ...cells(quality.change, quality, points)],
    ['Typical time', ...ratio(durationMs)],
    ['Typical tokens', ...ratio(tokens)],
    ['Typical cost', ...ratio(costUsd)],
  ])
  printSection('Right only with inline', cases.fixed)
  printSection('Right only with tool', cases.broken)
}
