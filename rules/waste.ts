import type { Wasted } from '../store/finding.ts'
import { groupBy } from '../store/group.ts'
import { endTimeOf, type Timed } from '../store/span.ts'
import { type ModelCall, sumKnown, type ToolCall, type Turn, tokensOf } from '../store/turn.ts'

/** Something that a turn spent for nothing. It says which time and whose tokens, so that nothing counts twice. */
export interface Waste {
  time?: Timed
  /** The model call, and how many of its tokens and dollars. Null is unknown. */
  spend?: { callId: string; tokens: number | null; usd: number | null }
}

export function wasteOfModelCall(call: ModelCall, share = 1): Waste {
  const tokens = tokensOf(call)
  const usd = call.costUsd === null ? null : call.costUsd * share
  return {
    time: share === 1 ? call : undefined,
    spend: { callId: call.callId, tokens: tokens === null ? null : tokens * share, usd },
  }
}

/** A rough rule for English text and JSON, where no count is sent. */
export const CHARACTERS_PER_TOKEN = 4

/** Some of a model call's tokens, at the call's average price. */
export function wasteOfTokens(call: ModelCall, tokens: number): Waste {
  return { spend: wasteOfModelCall(call, tokens / (tokensOf(call) || 1)).spend }
}

/** The calls' own time, and their share of the model calls that decided on them. */
export function wasteOfToolCalls(turn: Turn, wasted: ToolCall[]): Waste[] {
  const { deciderOf, callsOf } = decisionsIn(turn)
  const byDecider = [...groupBy(wasted, (call) => deciderOf.get(call))].map(([decider, calls]): Waste => {
    if (!decider) return { spend: { callId: '', tokens: null, usd: null } }
    return wasteOfModelCall(decider, calls.length / (callsOf.get(decider)?.length ?? 1))
  })
  return [...wasted.map((call) => ({ time: call })), ...byDecider]
}

export interface Decisions {
  callsOf: Map<ModelCall | undefined, ToolCall[]>
  deciderOf: Map<ToolCall, ModelCall | undefined>
}

const decisions = new WeakMap<Turn, Decisions>()

/** Which model call decided on which tool calls. Where no message says so, it is the same agent's latest one. */
export function decisionsIn(turn: Turn): Decisions {
  const known = decisions.get(turn)
  if (known) return known
  const chats = turn.modelCalls.filter((call) => call.kind === 'model')
  const byId = new Map(chats.map((call) => [call.callId, call]))
  const upcoming = chats.toReversed()
  const latest = new Map<string, ModelCall>()
  const callsOf = groupBy(turn.toolCalls, (call) => {
    for (let next = upcoming.at(-1); next && next.startTime <= call.startTime; next = upcoming.at(-1)) {
      latest.set(next.scope, next)
      upcoming.pop()
    }
    return byId.get(call.requestedBy ?? '') ?? latest.get(call.scope)
  })
  const deciderOf = new Map([...callsOf].flatMap(([decider, calls]) => calls.map((call) => [call, decider] as const)))
  decisions.set(turn, { callsOf, deciderOf })
  return { callsOf, deciderOf }
}

/**
 * Overlapping times count once, and of several claims on one model call the largest counts.
 * A total is 0 when nothing of its kind is claimed, and null when something is but its size is unknown.
 */
export function totalWaste(waste: Waste[]): Wasted {
  const claims = waste.flatMap(({ spend }) => spend ?? [])
  const times = waste.flatMap(({ time }) => time ?? [])
  const largest = [...groupBy(claims, (claim) => claim.callId).values()].map((same) =>
    same.reduce((a, b) => ((b.tokens ?? 0) > (a.tokens ?? 0) ? b : a)),
  )
  const total = (values: (number | null)[]): number | null => (values.length > 0 ? sumKnown(values) : 0)
  const tokens = total(largest.map((claim) => claim.tokens))
  return {
    wastedMs: times.length > 0 ? coveredMs(times) : 0,
    wastedTokens: tokens === null ? null : Math.round(tokens),
    wastedUsd: largest.some((claim) => claim.tokens && claim.usd === null)
      ? null
      : total(largest.map((claim) => claim.usd)),
  }
}

function coveredMs(times: Timed[]): number | null {
  const known = times.filter((time) => time.durationMs !== null).sort((a, b) => a.startTime - b.startTime)
  let covered = 0
  let until = Number.NEGATIVE_INFINITY
  for (const time of known) {
    covered += Math.max(0, (time.durationMs ?? 0) - Math.max(0, until - time.startTime))
    until = Math.max(until, endTimeOf(time))
  }
  return known.length > 0 ? Math.round(covered * 1000) / 1000 : null
}
