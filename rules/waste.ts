import type { Wasted } from '../store/finding.ts'
import { groupBy } from '../store/group.ts'
import { endTimeOf, type Timed } from '../store/span.ts'
import { type ModelCall, sumKnown, type ToolCall, type Turn, tokensOf } from '../store/turn.ts'

/** Something that a turn spent for nothing. It says which time and whose tokens, so that nothing counts twice. */
export interface Waste {
  time?: Timed
  /** The model call, and how many of its tokens and dollars. Null dollars are tokens at an unknown price. */
  spend?: { callId: string; tokens: number; usd: number | null }
}

export function wasteOfModelCall(call: ModelCall, share = 1): Waste {
  const tokens = tokensOf(call)
  const usd = call.costUsd === null ? null : call.costUsd * share
  return {
    time: share === 1 ? call : undefined,
    spend: tokens === null ? undefined : { callId: call.callId, tokens: tokens * share, usd },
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
  const isWasted = new Set(wasted)
  const byDecider = [...callsByDecider(turn)].flatMap(([decider, calls]) => {
    const share = calls.filter((call) => isWasted.has(call)).length / calls.length
    return decider && share > 0 ? [wasteOfModelCall(decider, share)] : []
  })
  return [...wasted.map((call) => ({ time: call })), ...byDecider]
}

const deciders = new WeakMap<Turn, Map<ModelCall | undefined, ToolCall[]>>()

/** Where no message says which model call asked for a tool, it is the same agent's latest one. */
export function callsByDecider(turn: Turn): Map<ModelCall | undefined, ToolCall[]> {
  const known = deciders.get(turn)
  if (known) return known
  const chats = turn.modelCalls.filter((call) => call.kind === 'model')
  const byId = new Map(chats.map((call) => [call.callId, call]))
  const upcoming = chats.toReversed()
  const latest = new Map<string, ModelCall>()
  const grouped = groupBy(turn.toolCalls, (call) => {
    for (let next = upcoming.at(-1); next && next.startTime <= call.startTime; next = upcoming.at(-1)) {
      latest.set(next.scope, next)
      upcoming.pop()
    }
    return byId.get(call.requestedBy ?? '') ?? latest.get(call.scope)
  })
  deciders.set(turn, grouped)
  return grouped
}

/** Overlapping times count once, and of several claims on one model call the largest counts. */
export function totalWaste(waste: Waste[]): Wasted {
  const claims = waste.flatMap(({ spend }) => spend ?? [])
  const largest = [...groupBy(claims, (claim) => claim.callId).values()].map((same) =>
    same.reduce((a, b) => (b.tokens > a.tokens || (b.tokens === a.tokens && (b.usd ?? 0) > (a.usd ?? 0)) ? b : a)),
  )
  const tokens = sumKnown(largest.map((claim) => claim.tokens))
  return {
    wastedMs: coveredMs(waste.flatMap(({ time }) => time ?? [])),
    wastedTokens: tokens === null ? null : Math.round(tokens),
    wastedUsd: largest.some((claim) => claim.usd === null) ? null : sumKnown(largest.map((claim) => claim.usd)),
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
