import { atLeast } from '../charts/series.ts'
import type { Figures } from '../data/overview.ts'
import { formatCount, formatUsd } from '../ui/format.ts'

type Spending = Pick<Figures, 'costUsd' | 'unpricedTokens' | 'uncountedCalls'>

export function tokensMissing({ uncountedCalls }: Spending): string | undefined {
  return uncountedCalls > 0 ? `${formatCount(uncountedCalls, 'call')} with no token count` : undefined
}

/** What a cost leaves out, if anything. */
export function costMissing(spending: Spending): string | undefined {
  const unpriced = spending.unpricedTokens > 0 && `${formatCount(spending.unpricedTokens, 'token')} with no price`
  return [unpriced, tokensMissing(spending)].filter(Boolean).join(' and ') || undefined
}

export function formatCost(spending: Spending): string {
  return atLeast(formatUsd(spending.costUsd), spending.costUsd !== null && costMissing(spending) !== undefined)
}
