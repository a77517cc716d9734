import type { Run } from './harness/agent.ts'
import type { Provider, Reply } from './harness/provider.ts'
import type { DailyLimits, Spending, Spent } from './spending.ts'

/** What stops a run through no fault of its task or its model, so that it is worth trying later. */
export type Obstacle = { why: 'budget'; over: keyof DailyLimits } | { why: 'provider'; message: string }

export interface Payer extends Pick<Run, 'signal' | 'pay'> {
  /** That of the latest call. */
  obstacle(): Obstacle | undefined
}

const NOT_MADE: Reply = { text: '', thoughts: '', calls: [], usage: null, stop: 'aborted' }

/** Puts the calls of one run under the daily budget. Its signal also aborts when that has no room. */
export function createPayer(
  spending: Spending,
  provider: Provider,
  signal: AbortSignal,
  onSpent?: (spent: Spent) => Promise<void>,
): Payer {
  const outOfBudget = new AbortController()
  let obstacle: Obstacle | undefined
  return {
    signal: AbortSignal.any([signal, outOfBudget.signal]),
    obstacle: () => obstacle,
    async pay(prompt, call) {
      const paid = await spending.pay(provider, prompt, call)
      if ('over' in paid) {
        obstacle = { why: 'budget', ...paid }
        outOfBudget.abort()
        return NOT_MADE
      }
      const { error, stop } = paid.reply
      // A prompt that is too long will be so again.
      obstacle = error !== undefined && stop !== 'overflow' ? { why: 'provider', message: error } : undefined
      await onSpent?.(paid.spent)
      return paid.reply
    },
  }
}
