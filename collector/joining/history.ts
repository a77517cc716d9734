import type { Span } from '../../store/span.ts'
import { MAX_PAUSE_MS, type Place, type Tie } from '../../store/ties.ts'
import { modelCallNodes, toolCallNodes, toolNameOf } from '../assembly/calls.ts'
import { type IdentityKeys, identityOf } from '../assembly/identity.ts'
import { buildTree, type SpanNode, type SpanTree } from '../assembly/tree.ts'
import { kindOf } from '../conventions/index.ts'
import { type HistoryKeys, keyOfToolCall, keysLeft, keysTaken, NAMINGS } from './history-keys.ts'
import { type Offer, pairOffers } from './pairs.ts'

// An instrumented model client with no span around it makes each call a trace. Their messages tell what follows what.

export type CallClues = {
  by: 'history'
  /** What its input carries on from, and what its output leaves for the next call. */
  takes: HistoryKeys
  leaves: HistoryKeys
  /** The tool calls that a model asked for, and the one that a tool's trace is. */
  asks: string[]
  runs: string | null
  isSameTurn: boolean
  failed: boolean
  /** Of its input, which orders calls that began in the same millisecond. */
  length: number
}

type Call = Tie<CallClues>

/** A name and arguments prove less than a history does. */
const MAX_TOOL_WAIT_MS = 15 * 60_000

export function tieOfCall(spans: [Span, ...Span[]], identity: IdentityKeys): Call | null {
  const root = spans.find((span) => span.parentSpanId === null && !span.log)
  const kind = root && kindOf(root)
  if (!root || (kind !== 'model' && kind !== 'tool')) return null
  const tree = buildTree(spans)
  const call = kind === 'model' ? modelCallNodes(tree).at(-1) : toolCallNodes(tree)[0]
  const clues = call && (kind === 'model' ? cluesOfModel(call, tree, identity) : cluesOfTool(call))
  if (!clues) return null
  const { takes, leaves, asks, runs } = clues
  const keys = [...Object.values(takes), ...Object.values(leaves), ...asks, ...(runs ? [runs] : [])]
  return { traceId: root.traceId, startTime: call.startTime, keys, clues }
}

function cluesOfModel({ span, facts }: SpanNode, tree: SpanTree, identity: IdentityKeys): CallClues | undefined {
  const { input, output = [], error } = facts
  if (!input) return undefined
  const { sessionId, userId } = identityOf(tree, identity)
  const scope = JSON.stringify([span.project, sessionId, userId])
  return {
    by: 'history',
    ...keysTaken(scope, facts),
    leaves: keysLeft(scope, facts),
    asks: output.flatMap((part) =>
      part.type === 'call' ? keyOfToolCall(span.project, part.tool, part.arguments) : [],
    ),
    runs: null,
    failed: error !== undefined,
    length: input.length,
  }
}

function cluesOfTool(node: SpanNode): CallClues {
  const runs = keyOfToolCall(node.span.project, toolNameOf(node), node.facts.arguments)
  const length = Number.MAX_SAFE_INTEGER
  return { by: 'history', takes: {}, leaves: {}, asks: [], runs, isSameTurn: true, failed: false, length }
}

/** A chain of calls is a session, in which a turn begins each time that the user speaks. */
export function placeCalls(ties: Call[]): Map<string, Place> {
  const calls = ties.toSorted(
    (a, b) => a.startTime - b.startTime || a.clues.length - b.clues.length || (a.traceId < b.traceId ? -1 : 1),
  )
  const previous = new Map([...chain(calls), ...pairOffers(calls.flatMap(toolOffers), MAX_TOOL_WAIT_MS)])
  const places = new Map<string, Place>()
  for (const call of calls) {
    const { traceId } = call
    const before = places.get(previous.get(call)?.traceId ?? '')
    const turnId = before && call.clues.isSameTurn ? before.turnId : traceId
    places.set(traceId, { turnId, circle: before?.circle ?? traceId, isOver: false })
  }
  return places
}

/** Finds for each model call the one before it, by the surest key first. */
function chain(calls: Call[]): Map<Call, Call> {
  const previous = new Map<Call, Call>()
  const carriedOn = new Set<Call>()
  for (const naming of NAMINGS) {
    const offers = calls.flatMap((trace): Offer<Call>[] => [
      // One that failed uses nothing up, since its retry carries on from the same place.
      {
        trace,
        key: previous.has(trace) ? null : trace.clues.takes[naming],
        act: trace.clues.failed ? 'peeks' : 'takes',
      },
      { trace, key: carriedOn.has(trace) ? null : trace.clues.leaves[naming], act: 'leaves' },
    ])
    for (const [call, before] of pairOffers(offers, MAX_PAUSE_MS)) {
      previous.set(call, before)
      if (!call.clues.failed) carriedOn.add(before)
    }
  }
  return previous
}

function toolOffers(trace: Call): Offer<Call>[] {
  const { asks, runs } = trace.clues
  return runs ? [{ trace, key: runs, act: 'takes' }] : asks.map((key) => ({ trace, key, act: 'leaves' }))
}
