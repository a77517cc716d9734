import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import { canonicalText } from '../../store/json.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import type { Detection, RuleContext } from '../rule.ts'
import { wasteOfToolCalls } from '../waste.ts'
import { findRepetition, isPaging, type Loop, leadingCalls, type Repetition } from './detect.ts'

// tool-loop, error-retry and repeated-call share one analysis, so that a loop gets exactly one of them.

const times = z.int().min(2)

export const TOOL_LOOP = {
  id: 'tool-loop',
  options: {
    minRepeats: times.default(3).describe('How often the same call must get the same result'),
    minPolls: times.default(15).describe('The same, for a call that waits for something or whose result is unknown'),
  },
}

export const ERROR_RETRY = {
  id: 'error-retry',
  options: { minFailures: times.default(3).describe('How often the same call must fail') },
}

const analyses = new WeakMap<Turn, Repetition>()

export function repetitionIn(turn: Turn, { optionsOf }: Pick<RuleContext, 'optionsOf'>): Repetition {
  const analysis =
    analyses.get(turn) ??
    findRepetition(turn, {
      repeats: (call) => optionsOf(TOOL_LOOP, call).minRepeats,
      polls: (call) => optionsOf(TOOL_LOOP, call).minPolls,
      failures: (call) => optionsOf(ERROR_RETRY, call).minFailures,
    })
  analyses.set(turn, analysis)
  return analysis
}

/** The parts of a detection that all three rules fill in alike. The first time of each call is no waste. */
export function evidenceOf(turn: Turn, { moves, members }: Pick<Loop, 'moves' | 'members'>): Partial<Detection> {
  // `calls` has them all. The spans show one call of each tool, so that two spans of one tool are the same call repeated.
  const shown = new Set(isPaging(moves) ? moves : leadingCalls(members).flat())
  return {
    key: moves[0].key,
    calls: moves.map((move) => move.call),
    spanIds: moves.filter((move) => shown.has(move)).map((move) => move.call.spanId),
    waste: wasteOfToolCalls(
      turn,
      members.flatMap((member) => member.slice(1).map((move) => move.call)),
    ),
  }
}

/** Results are compared without their ids and times, and a finding must not claim more than that. */
export function sameResult(moves: { call: ToolCall }[]): string {
  if (moves.every(({ call }) => call.result === null && call.resultSize !== null)) return 'results of the same size'
  const isExact =
    new Set(moves.flatMap(({ call }) => (call.result === null ? [] : canonicalText(call.result)))).size <= 1
  return isExact ? 'the same result' : 'the same result but for ids and times'
}

/** Long arguments keep both their ends, since calls of one tool tend to begin alike. */
export function describeCall({ tool, arguments: text }: ToolCall): string {
  const whole = text === '{}' ? '' : (text ?? '')
  const shown = whole.length > 90 ? excerpt(whole, 40) + excerpt(whole.slice(-50)) : excerpt(whole, 90)
  return `${excerpt(tool)}(${shown})`
}
