import { groupBy } from '../../store/group.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import { type Move, sequencesOf } from './moves.ts'

export type Moves = [Move, ...Move[]]

export interface Loop {
  /** Every call of the loop, in order. */
  moves: Moves
  /** The same calls by key, in the order in which they first came. */
  members: [Moves, ...Moves[]]
  /** Its calls of the failing call that it is about, if it is about one. */
  retries: Moves | undefined
}

export interface Repetition {
  loops: Loop[]
  /** Calls repeated with nothing changed between them that are in no loop. */
  repeats: Moves[]
}

/** How often a call must occur to be a loop. */
export interface Budgets {
  repeats(call: ToolCall): number
  polls(call: ToolCall): number
  failures(call: ToolCall): number
}

/** Reading this many pages over again, straight after the last one, is a loop on the second lap already. */
const MIN_WRAPPED_PAGES = 5

/** Sorts a turn's repeated calls into loops and lesser repeats. No call is in two. */
export function findRepetition(turn: Turn, budgets: Budgets): Repetition {
  const found = sequencesOf(turn).map((moves): Repetition => {
    const chains = [...groupBy(moves, (move) => `${move.era} ${move.key}`).values()]
    const failing = chains.flatMap((chain) => retriesIn(chain, moves, budgets))
    const loops = joinLoops([...stalls(moves).filter((stall) => isLoop(stall, budgets)), ...failing], chains)
    const looping = new Set(loops.flatMap((loop) => loop.moves))
    return {
      loops,
      repeats: chains.filter((chain) => stepCount(chain) > 1 && !chain.some((move) => looping.has(move))),
    }
  })
  return { loops: found.flatMap(({ loops }) => loops), repeats: found.flatMap(({ repeats }) => repeats) }
}

export function stepCount(moves: Move[]): number {
  return new Set(moves.map((move) => move.step)).size
}

/** A failing call is a loop even with other calls in between, as long as none of them could have mended it. */
function retriesIn(chain: Moves, all: Move[], budgets: Budgets): Move[][] {
  const [{ call, arguments: args }] = chain
  if (!call.failed || stepCount(chain) < budgets.failures(call)) return []
  const successes = all.filter(
    (move) => move.call.failed === false && move.call.tool === call.tool && move.arguments === args,
  )
  const streaks = groupBy(chain, (move) => successes.findIndex((success) => success.step > move.step))
  return [...streaks.values()].filter((streak) => stepCount(streak) >= budgets.failures(call))
}

/**
 * The stretches in which nothing new happened: each step only made calls, and got results, that had come before.
 * That covers cycles of any length and order. Each comes with the lap before it, which it repeats.
 */
function stalls(moves: Move[]): Move[][] {
  const steps = [...groupBy(moves, (move) => move.step).values()]
  const seen = new Set<string>()
  const found: Move[][] = []
  let start = 0
  for (let index = 0; index <= steps.length; index++) {
    const step = steps[index]
    if (step?.every((move) => seen.has(move.key))) continue
    if (index > start) {
      const stalled = steps.slice(start, index).flat()
      const keys = new Set(stalled.map((move) => move.key))
      found.push([...lapBefore(steps, start, keys), ...stalled])
    }
    for (const move of step ?? []) seen.add(move.key)
    start = index + 1
  }
  return found
}

function lapBefore(steps: Move[][], start: number, keys: Set<string>): Move[] {
  return steps
    .slice(Math.max(0, start - keys.size), start)
    .flat()
    .filter((move) => keys.has(move.key))
}

function isLoop(stall: Move[], budgets: Budgets): boolean {
  const members = [...groupBy(stall, (move) => move.key).values()]
  const polling = stall.some((move) => move.patient)
  // A streak of failures has its own count, which a success starts anew.
  const budget = ({ call }: Move): number =>
    polling
      ? budgets.polls(call)
      : call.failed
        ? Math.max(budgets.failures(call), budgets.repeats(call))
        : budgets.repeats(call)
  if (members.some((member) => stepCount(member) >= budget(member[0]))) return true
  const wrapped = stepCount(stall) >= 2 * MIN_WRAPPED_PAGES && members.every((member) => stepCount(member) > 1)
  return wrapped && !polling && isPaging(stall) && stall.every(({ call }) => stepCount(stall) > budgets.repeats(call))
}

/** One tool, with arguments that differ only in numbers or a cursor. */
export function isPaging(moves: Move[]): boolean {
  const shapeOf = ({ call, arguments: args }: Move): string =>
    `${call.tool} ${args.replace(/,?"[^"]*(?:cursor|token|after|offset|page)[^"]*":(?:"[^"]*"|\d+),?/gi, '').replace(/\d+/g, '')}`
  return moves.every((move) => !move.call.failed) && new Set(moves.map(shapeOf)).size === 1
}

/** Stretches that share a call are one loop that was interrupted. It takes in the stray repeats of its calls too. */
function joinLoops(stretches: Move[][], chains: Moves[]): Loop[] {
  const chainOf = new Map(chains.flatMap((chain) => chain.map((move) => [move, chain] as const)))
  const loopOfKey = new Map<string, Set<Move>>()
  for (const stretch of stretches) {
    // A call that only passed by once in a stall is not part of what repeats.
    const repeating = [...groupBy(stretch, (move) => move.key).values()].filter((same) => stepCount(same) > 1).flat()
    const [loop = new Set<Move>(), ...others] = new Set(repeating.flatMap((move) => loopOfKey.get(move.key) ?? []))
    const joining = [...new Set(repeating.map((move) => chainOf.get(move) ?? [])), ...others].flatMap((group) => [
      ...group,
    ])
    for (const move of joining) {
      loop.add(move)
      loopOfKey.set(move.key, loop)
    }
  }
  return [...new Set(loopOfKey.values())]
    .map((loop) => toLoop([...loop].sort((a, b) => a.call.position - b.call.position) as Moves))
    .sort((a, b) => a.moves[0].call.position - b.moves[0].call.position)
}

function toLoop(moves: Moves): Loop {
  const members = [...groupBy(moves, (move) => move.key).values()] as Loop['members']
  const failing = members.filter(([move]) => move.call.failed)
  // In a cycle of successes and several failures, the cycle is the story rather than any one error.
  const aboutFailure = failing.length === 1 || failing.length === members.length
  return { moves, members, retries: aboutFailure ? mostRepeated(failing) : undefined }
}

export function mostRepeated(members: Moves[]): Moves {
  return members.reduce((most, member) => (member.length > most.length ? member : most))
}
