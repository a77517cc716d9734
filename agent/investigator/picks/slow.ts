import { waits, waitsForPerson } from '../../../rules/tool-names.ts'
import type { TurnFeatures } from '../../../store/features.ts'
import { excerpt, formatCount, formatDuration } from '../../../store/format.ts'
import { groupBy } from '../../../store/group.ts'
import { sumKnown } from '../../../store/turn.ts'
import { eachGroup, type Suggestion } from './suggestion.ts'
import { timesOver, type Usual, usualOf } from './usual.ts'

const LEAST_RATIO = 2
const LEAST_EXCESS_MS = { turn: 3000, call: 1500 }
/** A call dominates a turn that it takes this much of. */
const DOMINANT = 0.5
/** For a tool with no history: half of what `slow-step` allows by default. */
const LONG_CALL_MS = 15_000

export function slow(turns: TurnFeatures[]): Suggestion[] {
  return [...slowCalls(turns), ...eachGroup(turns, 'agent', slowTurns)]
}

/** Among thousands of healthy turns some are always far out, and a hunt for those would find nothing. */
function isSlow(ms: number, usual: Usual, leastExcess: number): boolean {
  return (
    ms >= usual.median * LEAST_RATIO && ms - usual.median >= leastExcess && usual.distance(ms) >= usual.beyondChance
  )
}

const isOwnWork = (tool: string): boolean => !waitsForPerson(tool) && !waits(tool)

/** Where a turn waited for a person, or on purpose, only its steps count. */
function busyMs({ durationMs, resumed, calls, modelMs }: TurnFeatures, ownWork: Set<string>): number | null {
  const own = calls.filter(({ tool }) => ownWork.has(tool))
  if (durationMs === null || (!resumed && own.length === calls.length)) return durationMs
  const steps = sumKnown([modelMs, ...own.map((call) => call.durationMs)])
  return steps === null ? null : Math.min(steps, durationMs)
}

function ownWorkIn(turns: TurnFeatures[]): Set<string> {
  return new Set([...new Set(turns.flatMap(({ calls }) => calls.map(({ tool }) => tool)))].filter(isOwnWork))
}

/** A turn that did more, or wrote more, rightly takes longer. */
function slowTurns(turns: TurnFeatures[]): Suggestion[] {
  const ownWork = ownWorkIn(turns)
  const healthy = turns.filter((turn) => !turn.flagged)
  const usual = usualOf(healthy.map((turn) => busyMs(turn, ownWork)))
  if (!usual) return []
  const usualCalls = usualOf(healthy.map((turn) => turn.modelCalls))?.median
  const usualOutput = usualOf(healthy.map((turn) => turn.outputTokens))?.median

  return healthy.flatMap((turn): Suggestion[] => {
    const ms = busyMs(turn, ownWork)
    if (ms === null || !isSlow(ms, usual, LEAST_EXCESS_MS.turn)) return []
    const moreWork = Math.max(
      1,
      usualCalls ? turn.modelCalls / usualCalls : 1,
      usualOutput ? (turn.outputTokens ?? 0) / usualOutput : 1,
    )
    if (ms / usual.median < moreWork * LEAST_RATIO) return []
    const against = `${timesOver(ms, usual.median)} the agent's usual ${formatDuration(usual.median)}`
    const why = `It took ${formatDuration(ms)}, ${against}, with ${formatCount(turn.modelCalls, 'model call')}`
    return [{ turn, picked: 'slow', why, strength: ms - usual.median }]
  })
}

function slowCalls(turns: TurnFeatures[]): Suggestion[] {
  const ownWork = ownWorkIn(turns)
  const timed = turns
    .filter((turn) => !turn.flagged)
    .flatMap((turn) =>
      turn.calls.flatMap(({ tool, durationMs: ms }) => (ms !== null && ownWork.has(tool) ? [{ turn, tool, ms }] : [])),
    )
  return [...groupBy(timed, ({ tool }) => tool).values()].flatMap((calls) => {
    const usual = usualOf(calls.map(({ ms }) => ms))
    const standsOut = (ms: number): boolean =>
      usual
        ? isSlow(ms, usual, LEAST_EXCESS_MS.call)
        : ms >= LONG_CALL_MS &&
          calls.filter((other) => other.ms * LEAST_RATIO > ms).length <= Math.max(1, calls.length / 2)

    return calls.flatMap(({ turn, tool, ms }): Suggestion[] => {
      const whole = standsOut(ms) && busyMs(turn, ownWork)
      if (!whole || ms < whole * DOMINANT) return []
      const share = `${Math.min(100, Math.round((100 * ms) / whole))}% of the turn`
      const against = usual ? ` and ${timesOver(ms, usual.median)} its usual ${formatDuration(usual.median)}` : ''
      const why = `${excerpt(tool)} took ${formatDuration(ms)}, ${share}${against}`
      // It names the cause, so it goes before the same turn's own slowness.
      return [{ turn, picked: 'slow', why, strength: whole }]
    })
  })
}
