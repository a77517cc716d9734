import { answerInArguments, canEndTurn, onlyEndsTurn } from '../../rules/answer.ts'
import { groupBy } from '../../store/group.ts'
import { canonicalText, isObject, type Json } from '../../store/json.ts'
import type { Case, Step, ToolStep } from '../case.ts'
import { asText } from './payloads.ts'

/** Answers a model's calls from what a case recorded, and from nothing else. */
export interface Playback {
  /** Equal calls get their results in the recorded order, and then the last again. Undefined if there was no such call. */
  take(tool: string, given: Json): ToolStep | undefined
  /** Whether the agent's own harness would have stopped at this call. `taken` is what `take` gave for it. */
  endsTurn(tool: string, taken: ToolStep | undefined): boolean
  /** The recorded arguments of that tool that are most like these. Null if it was never called. */
  nearest(tool: string, given: Json): Json
  /** How many calls the turn made. */
  size: number
}

const callsIn = (steps: Step[]): ToolStep[] => steps.filter((step) => step.role === 'tool')
const keyOf = (tool: string, given: Json): string => JSON.stringify([tool, canonicalText(asText(given ?? {}))])

export function playbackOf({ history, recorded }: Pick<Case, 'history' | 'recorded'>): Playback {
  const byKey = (steps: Step[]): Map<string, ToolStep[]> =>
    groupBy(callsIn(steps), (call) => keyOf(call.tool, call.arguments))
  const [now, earlier] = [byKey(recorded), byKey(history)]
  const all = callsIn([...history, ...recorded])
  const ending = endingOf(recorded)

  return {
    size: callsIn(recorded).length,
    take(tool, given) {
      const queue = now.get(keyOf(tool, given)) ?? []
      const call = queue.length > 1 ? queue.shift() : queue[0]
      // What an earlier turn was told may be out of date, so it never stands in for a result of this one.
      return call ?? earlier.get(keyOf(tool, given))?.at(-1)
    },
    endsTurn(tool, taken) {
      // The recorded agent went on after this very call, as it does when its finish is refused.
      if (taken && taken !== ending && recorded.includes(taken) && ending?.tool === tool) return false
      return ending?.tool === tool || (onlyEndsTurn(tool) && !taken?.failed)
    },
    nearest(tool, given) {
      const wanted = piecesOf(given)
      const scored = all.flatMap((call) =>
        call.tool === tool ? { call, score: likeness(wanted, piecesOf(call.arguments)) } : [],
      )
      return scored.toSorted((a, b) => a.score - b.score).at(-1)?.call.arguments ?? null
    },
  }
}

/** The call that ended the turn. If the agent went on to say something else, it did not. */
function endingOf(recorded: Step[]): ToolStep | undefined {
  const last = callsIn(recorded).at(-1)
  if (!last || !canEndTurn(last.tool)) return undefined
  const answer = answerInArguments(last.arguments).trim()
  const after = recorded.slice(recorded.indexOf(last) + 1)
  const isLast = after.every((step) => step.role !== 'assistant' || ['', answer].includes(step.text.trim()))
  return isLast || onlyEndsTurn(last.tool) ? last : undefined
}

/** Each three characters in a row of each value, under its key. */
function piecesOf(given: Json): Set<string> {
  const entries = isObject(given) ? Object.entries(given) : [['', given] as const]
  return new Set(
    entries.flatMap(([key, value]) => {
      const text = ` ${canonicalText(asText(value)).slice(0, 2000).toLowerCase()} `
      return Array.from(text, (_, at) => `${key}:${text.slice(at, at + 3)}`)
    }),
  )
}

function likeness(a: Set<string>, b: Set<string>): number {
  return [...a].filter((piece) => b.has(piece)).length / (a.size + b.size || 1)
}
