import { CLOCK_SLACK_MS, endTimeOf, type Span } from '../../store/span.ts'
import { MAX_PAUSE_MS, type Place, type Tie } from '../../store/ties.ts'
import { modelCallNodes } from '../assembly/calls.ts'
import { type IdentityKeys, identityOf } from '../assembly/identity.ts'
import { isFromModel } from '../assembly/transcript.ts'
import { buildTree } from '../assembly/tree.ts'
import { kindOf } from '../conventions/index.ts'
import { type HistoryKeys, keysOf, NO_KEYS, readHistory } from './history-keys.ts'

// An instrumented model client with no span around it makes each call a trace. Their messages tell what follows what.

export type CallClues = {
  by: 'history'
  /** What its input carries on from, and what its output leaves for the next call. */
  takes: HistoryKeys
  leaves: HistoryKeys
  isSameTurn: boolean
  failed: boolean
  endTime: number
  /** Of its input, which orders calls that began in the same millisecond. */
  length: number
}

type Call = Tie<CallClues>

export function tieOfCall(spans: [Span, ...Span[]], identity: IdentityKeys): Call | null {
  const root = spans.find((span) => span.parentSpanId === null && !span.log)
  if (!root || kindOf(root) !== 'model') return null
  const tree = buildTree(spans)
  const call = modelCallNodes(tree).at(-1)
  if (!call?.facts.input) return null
  const { input, output, error } = call.facts
  const { sessionId, userId } = identityOf(tree, identity)
  const scope = JSON.stringify([root.project, sessionId, userId])
  const { keys: takes, isSameTurn } = readHistory(scope, input)
  const leaves = output ? keysOf(scope, input, output.filter(isFromModel)) : NO_KEYS
  return {
    traceId: root.traceId,
    startTime: call.startTime,
    keys: [...takes, ...leaves].filter((key) => key !== null),
    clues: {
      by: 'history',
      takes,
      leaves,
      isSameTurn,
      failed: error !== undefined,
      endTime: endTimeOf(call),
      length: input.length,
    },
  }
}

/** A chain of calls is a session, in which a turn begins each time that the user speaks. */
export function placeCalls(ties: Call[]): Map<string, Place> {
  const calls = ties.toSorted(
    (a, b) => a.startTime - b.startTime || a.clues.length - b.clues.length || (a.traceId < b.traceId ? -1 : 1),
  )
  const previous = chain(calls)
  const places = new Map<string, Place>()
  for (const call of calls) {
    const { traceId } = call
    const before = places.get(previous.get(call)?.traceId ?? '')
    const turnId = before && call.clues.isSameTurn ? before.turnId : traceId
    places.set(traceId, { turnId, circle: before?.circle ?? traceId })
  }
  return places
}

/**
 * Finds for each call the one before it, by the surest key first. A call is carried on only once, so two conversations
 * that begin alike stay two. One that failed uses nothing up, since its retry carries on from the same place.
 */
function chain(calls: Call[]): Map<Call, Call> {
  const previous = new Map<Call, Call>()
  const carriedOn = new Set<Call>()
  for (const level of NO_KEYS.keys()) {
    const waiting = new Map<string | null | undefined, Call[]>()
    for (const call of calls) {
      const { takes, leaves, failed } = call.clues
      const candidates = (!previous.has(call) && waiting.get(takes[level])) || []
      const ended = candidates.findLastIndex(({ clues }) => clues.endTime <= call.startTime + CLOCK_SLACK_MS)
      // The span of a stream can end after the next call has begun.
      const before = candidates.at(ended)
      if (before && call.startTime - before.startTime <= MAX_PAUSE_MS) {
        previous.set(call, before)
        if (!failed) for (const taken of candidates.splice(ended, 1)) carriedOn.add(taken)
      }
      if (!leaves[level] || carriedOn.has(call)) continue
      const alike = waiting.get(leaves[level]) ?? []
      alike.push(call)
      waiting.set(leaves[level], alike)
    }
  }
  return previous
}
