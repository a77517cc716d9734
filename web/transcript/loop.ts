import { wastePhrase } from '../findings/waste.ts'
import type { LoopEntry } from '../trace/entries.ts'
import { excerpt, formatCount } from '../ui/format.ts'

const MAX_TOOLS_NAMED = 3

/** Such as: search_products, with the facts "same arguments", "same result" and "38 s and $0.41 wasted". */
export function describeLoop({ calls, finding }: LoopEntry): { tools: string; facts: string[] } {
  const tools = [...new Set(calls.map((call) => excerpt(call.tool, 60)))]
  const different = new Set(calls.map((call) => `${call.tool} ${call.argumentsDigest}`)).size
  const outcomes = new Set(calls.map((call) => call.resultDigest ?? call.error))
  const allFailed = calls.every((call) => call.failed)
  const outcome = allFailed ? 'error' : 'result'
  const sameArguments = calls[0].argumentsDigest === null ? 'arguments not recorded' : 'same arguments'
  const sameOutcome = outcomes.has(null) ? (allFailed ? 'all failed' : 'results not recorded') : `same ${outcome}`
  const exchanges = new Set(
    calls.map((call) => `${call.tool} ${call.argumentsDigest} ${call.resultDigest ?? call.error}`),
  ).size
  const goesRound = different > 1 && different <= calls.length / 2
  const variedCalls = goesRound ? `the same ${formatCount(different)} calls over and over` : 'arguments vary'
  const variedOutcomes = goesRound && exchanges === different ? `same ${outcome}s` : `${outcome}s vary`
  const facts = [different === 1 ? sameArguments : variedCalls, outcomes.size === 1 ? sameOutcome : variedOutcomes]

  const { callIds } = finding
  const waste = wastePhrase(finding)
  // The waste is the whole finding's, and other calls may part its own into several folds.
  const over = callIds.length > calls.length ? ` by all ${formatCount(callIds.length)}` : ''
  if (waste) facts.push(`${waste} wasted${over}`)
  return {
    tools: [...tools.slice(0, MAX_TOOLS_NAMED), ...(tools.length > MAX_TOOLS_NAMED ? ['…'] : [])].join(' + '),
    facts,
  }
}
