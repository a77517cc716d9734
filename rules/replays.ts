import type { Finding } from '../store/finding.ts'
import { excerpt } from '../store/format.ts'
import { type Gap, MIN_BASELINE_SAMPLES } from '../store/history.ts'
import type { Turn } from '../store/turn.ts'
import type { Rule } from './rule.ts'
import type { RuleEntry } from './rulebook.ts'
import { type Scanner, scanTurns } from './scan.ts'

/** By rule: why its silence about a turn means nothing. */
export type Unchecked = Record<string, string>

export interface ReplayScan {
  findings: Finding[]
  /** By turn. */
  unchecked: Map<string, Unchecked>
}

const LACKS: Partial<Record<Gap, [what: string, isLacking: (turn: Turn) => boolean]>> = {
  arguments: ["a tool's arguments", ({ toolCalls }) => toolCalls.some((call) => call.arguments === null)],
  results: ["a tool's result", ({ toolCalls }) => toolCalls.some((call) => call.result === null && !call.failed)],
  'tool-spans': ["a tool's duration", ({ toolCalls }) => toolCalls.some((call) => call.source === 'messages')],
  'tool-definitions': ["the tools' definitions", (turn) => turn.toolCalls.length > 0 && turn.offeredTools.size === 0],
  'finish-reasons': ['finish reasons', ({ modelCalls }) => modelCalls.every((call) => call.finishReason === null)],
  tokens: ['token counts', ({ inputTokens }) => inputTokens === null],
  'cache-tokens': ['the count of cached tokens', ({ cachedInputTokens }) => cachedInputTokens === null],
  prices: ["the model's price", ({ costUsd }) => costUsd === null],
}

const NO_BASELINE =
  `Production has under ${MIN_BASELINE_SAMPLES} recent healthy turns to compare it with. ` +
  'With timesUsual: 0, the fixed limit alone decides.'

/**
 * A live turn that a rule cannot judge is merely not flagged. A replay would pass its test, so this says which rules
 * could not tell. `scanner.history` is production's, and `halted` has the rules that do not run at all.
 */
export async function scanReplays(turns: Turn[], scanner: Scanner, halted: RuleEntry[]): Promise<ReplayScan> {
  const scan: ReplayScan = { findings: [], unchecked: new Map() }
  // One by one, so that a rule's failure is known to be about this turn.
  for (const turn of turns) {
    const unchecked: Unchecked = {}
    const { findings, failed } = await scanTurns([turn], {
      ...scanner,
      // What production's cache held says nothing of a replay's.
      history: { samples: async (query) => (query.measure === 'cached-tokens' ? [] : scanner.history.samples(query)) },
      onRecalled({ id }, measure, samples) {
        if (measure === 'cached-tokens') unchecked[id] = 'One replay cannot show what is cached from turn to turn.'
        else if (new Set(samples.map(({ turnId }) => turnId)).size < MIN_BASELINE_SAMPLES) unchecked[id] = NO_BASELINE
      },
    })
    for (const { rule, custom } of [...scanner.entries, ...halted]) {
      const error = custom?.problem ?? (failed.get(rule.id)?.error as Error | undefined)?.message
      const why = error ? `The rule failed: ${excerpt(error, 200)}` : lackOf(rule, turn)
      if (why && scanner.resolve(rule, turn).enabled) unchecked[rule.id] = why
    }
    for (const { rule } of halted) unchecked[rule.id] = 'The rule is paused, since it took too long.'
    for (const { rule } of findings) delete unchecked[rule]
    scan.findings.push(...findings)
    scan.unchecked.set(turn.turnId, unchecked)
  }
  return scan
}

function lackOf({ needs = [] }: Rule, turn: Turn): string | undefined {
  const [what] = needs.map((gap) => LACKS[gap]).find((lack) => lack?.[1](turn)) ?? []
  return what && `The trace lacks ${what}.`
}
