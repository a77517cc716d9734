import type { Wasted } from '../data/types.ts'
import { formatCount, formatDuration, formatUsd, NOTHING } from '../ui/format.ts'

// The API says null both for waste that is unknown and for a kind of waste that a rule does not have.
const NEEDLESS_CALLS = ['tool-loop', 'error-retry', 'repeated-call', 'unknown-tool', 'invalid-arguments', 'bookkeeping']
const WASTE_TIME = new Set([...NEEDLESS_CALLS, 'slow-turn', 'slow-step', 'provider-error', 'rate-limit-storm'])
const WASTE_TOKENS = new Set([...NEEDLESS_CALLS, 'cost-outlier', 'oversized-result'])

export type WasteLabel = 'Time wasted' | 'Tokens wasted' | 'Money wasted'

export function describeWaste(waste: Wasted & { rule: string }): Record<WasteLabel, string> {
  const { rule, wastedMs, wastedTokens, wastedUsd } = waste
  const noTime = wastedMs === null && !WASTE_TIME.has(rule)
  const noSpend = wastedTokens === null && wastedUsd === null && !WASTE_TOKENS.has(rule)
  return {
    'Time wasted': noTime ? NOTHING : formatDuration(wastedMs),
    'Tokens wasted': noSpend ? NOTHING : formatCount(wastedTokens),
    'Money wasted': noSpend ? NOTHING : formatUsd(wastedUsd),
  }
}

/** For a line of facts, which has no columns to fill with dashes. */
export function wasteFacts(waste: Wasted & { rule: string }): Record<string, string> {
  return Object.fromEntries(Object.entries(describeWaste(waste)).filter(([, value]) => value !== NOTHING))
}
