import { groupBy } from '../../store/group.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import { type Move, sequencesOf } from './moves.ts'
import { withoutPaging } from './normalise.ts'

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
  /** Calls repeated with nothing changed and no waiting between them, and that are in no loop. */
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
/** How waiting for a service to come up looks. */
const NOT_UP_YET = /refused|not (yet )?ready|starting|unavailable|\b503\b/i

/** Sorts a turn's repeated calls into loops and lesser repeats. No call is in two. */
export function findRepetition(turn: Turn, budgets: Budgets): Repetition {
  const found = sequencesOf(turn).map((moves): Repetition => {
    const chains = [...groupBy(moves, (move) => `${move.era} ${move.key}`).values()]
    // To wait and then look again is polling, whatever the result says.
    const waiting = moves.filter((move) => move.patient)
    const waitedWithin = (chain: Moves): boolean =>
      waiting.some(({ step }) => step >= chain[0].step && step < (chain.at(-1)?.step ?? 0))
    const failing = chains
      .filter((chain) => chain[0].call.failed && !(NOT_UP_YET.test(chain[0].call.error ?? '') && waitedWithin(chain)))
      .flatMap((chain) => retriesIn(chain, moves, budgets))
    const loops = joinLoops([...stalls(moves).filter((stall) => isLoop(stall, budgets)), ...failing], chains)
      .flatMap((loop) => splitOffRuns(loop, budgets))
      .map(toLoop)
      .sort((a, b) => a.moves[0].call.position - b.moves[0].call.position)
    const looping = new Set(loops.flatMap((loop) => loop.moves))
    return {
      loops,
      repeats: chains.filter(
        (chain) => stepCount(chain) > 1 && !chain.some((move) => looping.has(move)) && !waitedWithin(chain),
      ),
    }
  })
  return { loops: found.flatMap(({ loops }) => loops), repeats: found.flatMap(({ repeats }) => repeats) }
}

function stepCount(moves: Move[]): number {
  return new Set(moves.map((move) => move.step)).size
}

/** A failing call is a loop even with other calls in between, as long as none of them could have mended it. */
function retriesIn(chain: Moves, all: Move[], budgets: Budgets): Move[][] {
  const [{ call, arguments: args }] = chain
  if (stepCount(chain) < budgets.failures(call)) return []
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
  // A new note to self is no progress, and does not break a stall.
  const byKey = groupBy(moves, (move) => move.key)
  const working = moves.filter((move) => !move.note || byKey.get(move.key)?.length !== 1)
  const steps = [...groupBy(working, (move) => move.step).values()]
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
  const budget = (move: Move): number => budgetOf({ ...move, patient: polling }, budgets)
  if (members.some((member) => stepCount(member) >= budget(member[0]))) return true
  const steps = stepCount(stall)
  const wrapped = steps >= 2 * MIN_WRAPPED_PAGES && members.every((member) => stepCount(member) > 1)
  return wrapped && !polling && isPaging(stall) && stall.every(({ call }) => steps > budgets.repeats(call))
}

/** One tool, with arguments that differ only in numbers or a cursor. */
export function isPaging(moves: Move[]): boolean {
  const shapeOf = ({ call, arguments: args }: Move): string => `${call.tool} ${withoutPaging(args).replace(/\d+/g, '')}`
  return moves.every((move) => !move.call.failed) && new Set(moves.map(shapeOf)).size === 1
}

/** Stretches that share a call are one loop that was interrupted. It takes in the stray repeats of its calls too. */
function joinLoops(stretches: Move[][], chains: Moves[]): Moves[] {
  const chainOf = new Map(chains.flatMap((chain) => chain.map((move) => [move, chain] as const)))
  const loopOfKey = new Map<string, Set<Move>>()
  for (const stretch of stretches) {
    // A call that only passed by once in a stall is not part of what repeats.
    const repeating = [...groupBy(stretch, (move) => move.key).values()].filter((same) => stepCount(same) > 1).flat()
    const [loop = new Set<Move>(), ...others] = new Set(repeating.flatMap((move) => loopOfKey.get(move.key) ?? []))
    const fresh = new Set(repeating.flatMap((move) => (loop.has(move) ? [] : [chainOf.get(move) ?? []])))
    const joining = [...fresh, ...others].flatMap((group) => [...group])
    for (const move of joining) {
      loop.add(move)
      loopOfKey.set(move.key, loop)
    }
  }
  return [...new Set(loopOfKey.values())].map(
    (loop) => [...loop].sort((a, b) => a.call.position - b.call.position) as Moves,
  )
}

/**
 * A cycle is calls that take turns. An agent that hammers on one call and then on another of the same tool is stuck
 * twice: the second is a loop of its own, or a lesser repeat.
 */
function splitOffRuns(loop: Moves, budgets: Budgets): Moves[] {
  const members = [...groupBy(loop, (move) => move.key).values()]
  const leading = new Set(leadingCalls(members))
  const isRun = (member: Moves): boolean => member.some((move, index) => member[index + 1]?.step === move.step + 1)
  const runs = members.filter((member) => !leading.has(member) && isRun(member))
  const apart = new Set(runs.flat())
  return [
    loop.filter((move) => !apart.has(move)) as Moves,
    ...runs.filter((run) => stepCount(run) >= budgetOf(run[0], budgets)),
  ]
}

/** Of each tool, its most repeated call. */
export function leadingCalls(members: Moves[]): Moves[] {
  return [...groupBy(members, ([move]) => move.call.tool).values()].map(mostRepeated)
}

function budgetOf({ call, patient }: Move, budgets: Budgets): number {
  return patient ? budgets.polls(call) : call.failed ? budgets.failures(call) : budgets.repeats(call)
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
