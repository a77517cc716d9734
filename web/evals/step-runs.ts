import type { Step } from '../../api/types.ts'

/** `period` steps from `start`, which come `times` times in a row. */
export interface Run {
  start: number
  period: number
  times: number
}

const PERIODS = [1, 2, 3, 4, 5, 6]
const LEAST_TIMES = 3

/** A loop is the same calls again, whatever they returned and whatever the agent said between them. */
export function runsOf(steps: Step[], apart: number | undefined): Run[] {
  const keys = steps.map((step, index) => {
    if (index === apart || step.role === 'user') return index
    return step.role === 'tool' ? JSON.stringify([step.tool, step.arguments]) : step.role
  })
  function runAt(start: number, period: number): Run {
    let end = start + period
    while (end < keys.length && keys[end] === keys[end - period]) end++
    // The last round must end with a call, or the answer would be folded with it.
    const times = steps[start + period - 1]?.role === 'tool' ? Math.floor((end - start) / period) : 1
    return { start, period, times }
  }

  const runs: Run[] = []
  for (let start = 0; start < steps.length; ) {
    const loop = PERIODS.map((period) => runAt(start, period)).find(({ times }) => times >= LEAST_TIMES)
    const run = loop ?? { start, period: 1, times: 1 }
    runs.push(run)
    start += run.period * run.times
  }
  return runs
}
