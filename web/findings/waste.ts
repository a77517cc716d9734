import type { Wasted } from '../data/types.ts'
import { formatCount, formatDuration, formatUsd, NOTHING } from '../ui/format.ts'

export type WasteLabel = 'Time wasted' | 'Tokens wasted' | 'Money wasted'

export function describeWaste({ wastedMs, wastedTokens, wastedUsd }: Wasted): Record<WasteLabel, string> {
  return {
    'Time wasted': wastedMs === 0 ? NOTHING : formatDuration(wastedMs),
    'Tokens wasted': wastedTokens === 0 ? NOTHING : formatCount(wastedTokens),
    'Money wasted': wastedUsd === 0 ? NOTHING : formatUsd(wastedUsd),
  }
}

/** For a line of facts, which has no columns to fill with dashes. */
export function wasteFacts(waste: Wasted): Record<string, string> {
  return Object.fromEntries(Object.entries(describeWaste(waste)).filter(([, value]) => value !== NOTHING))
}

/** Such as "38 s and $0.41". Tokens stand in for money that is not known. Empty when no waste is known. */
export function wastePhrase({ wastedMs, wastedTokens, wastedUsd }: Wasted): string {
  const spend = wastedUsd ? formatUsd(wastedUsd) : wastedTokens && formatCount(wastedTokens, 'token')
  return [wastedMs && formatDuration(wastedMs), spend].filter(Boolean).join(' and ')
}
