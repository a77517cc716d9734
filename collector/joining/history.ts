import type { Span } from '../../store/span.ts'
import { MAX_PAUSE_MS, type Place, type Tie } from '../../store/ties.ts'
import { modelCallNodes, toolCallNodes, toolNameOf } from '../assembly/calls.ts'
import { type IdentityKeys, identityOf } from '../assembly/identity.ts'
import { buildTree, type SpanNode } from '../assembly/tree.ts'
import { kindOf } from '../conventions/index.ts'
import {
  type HistoryKeys,
  keyOfInput,
  keyPastOne,
  keysLeft,
  keysOfToolCall,
  keysTaken,
  NAMINGS,
} from './history-keys.ts'
import { type Offer, pairOffers } from './pairs.ts'

// An instrumented model client with no span around it makes each call a trace. Their messages tell what follows what.

export type CallClues = {
  by: 'history'
  /** What its input carries on from, and what its output leaves for the next call. */
  takes: HistoryKeys
  leaves: HistoryKeys
  isSameTurn: boolean
  pastOne: { key: string | null; isSameTurn: boolean }
  /** The tool calls that a model asked for, and the one that a tool's trace is. */
  asks: string[]
  runs: string | null
  input: string | null
  failed: boolean
  /** Of its input, which orders calls that began in the same millisecond. */
  length: number
}

type Call = Tie<CallClues>
type Identity = ReturnType<typeof identityOf>
type Link = { before: Call; isSameTurn: boolean }

/** These prove less than a history does. */
const MAX_TOOL_WAIT_MS = 15 * 60_000
const MAX_RETRY_WAIT_MS = 2 * 60_000

export function tieOfCall(spans: [Span, ...Span[]], identity: IdentityKeys): Call | null {
  const root = spans.find((span) => span.parentSpanId === null && !span.log)
  const kind = root && kindOf(root)
  if (!root || (kind !== 'model' && kind !== 'tool')) return null
  const tree = buildTree(spans)
  const call = kind === 'model' ? modelCallNodes(tree).at(-1) : toolCallNodes(tree)[0]
  const clues = call && (kind === 'model' ? cluesOfModel : cluesOfTool)(call, identityOf(tree, identity))
  if (!clues) return null
  const { takes, leaves, pastOne, asks, runs, input } = clues
  const keys = [...Object.values(takes), ...Object.values(leaves), pastOne.key, ...asks, runs, input]
  return { traceId: root.traceId, startTime: call.startTime, keys: keys.filter((key) => key !== null), clues }
}

function cluesOfModel({ span, facts }: SpanNode, { sessionId, userId }: Identity): CallClues | undefined {
  const { input, output = [], error } = facts
  if (!input) return undefined
  const scope = JSON.stringify([span.project, sessionId, userId])
  return {
    by: 'history',
    ...keysTaken(scope, facts),
    leaves: keysLeft(scope, facts),
    pastOne: keyPastOne(scope, input),
    asks: output.flatMap((part) => (part.type === 'call' ? keysOfToolCall(span.project, sessionId, part) : [])),
    runs: null,
    input: keyOfInput(scope, input),
    failed: error !== undefined,
    length: input.length,
  }
}

function cluesOfTool(node: SpanNode, { sessionId }: Identity): CallClues {
  const call = { id: node.facts.toolCallId, tool: toolNameOf(node), arguments: node.facts.arguments }
  return {
    by: 'history',
    takes: {},
    leaves: {},
    isSameTurn: true,
    pastOne: { key: null, isSameTurn: true },
    asks: [],
    runs: keysOfToolCall(node.span.project, sessionId, call)[0] ?? null,
    input: null,
    failed: false,
    length: Number.MAX_SAFE_INTEGER,
  }
}

/** A chain of calls is a session, in which a turn begins each time that the user speaks. */
export function placeCalls(ties: Call[]): Map<string, Place> {
  const calls = ties.toSorted(
    (a, b) => a.startTime - b.startTime || a.clues.length - b.clues.length || (a.traceId < b.traceId ? -1 : 1),
  )
  const links = chain(calls)
  const toolsAndRetries = [
    ...pairOffers(calls.flatMap(toolOffers), MAX_TOOL_WAIT_MS),
    ...pairOffers(calls.flatMap(retryOffers), MAX_RETRY_WAIT_MS),
  ]
  for (const [call, before] of toolsAndRetries) links.set(call, { before, isSameTurn: true })

  const places = new Map<string, Place>()
  for (const call of calls) {
    const { traceId } = call
    const link = links.get(call)
    const before = link && places.get(link.before.traceId)
    const turnId = before && link.isSameTurn ? before.turnId : traceId
    places.set(traceId, { turnId, circle: before?.circle ?? traceId, isOver: false })
  }
  return places
}

/** Finds for each model call the one before it, by the surest key first. */
function chain(calls: Call[]): Map<Call, Link> {
  const links = new Map<Call, Link>()
  const carriedOn = new Set<Call>()
  function pair(
    takerOf: (call: Call) => { key: string | null | undefined; isSameTurn: boolean },
    naming: keyof HistoryKeys,
  ): void {
    const offers = calls.flatMap((trace): Offer<Call>[] => [
      // One that failed uses nothing up, since the conversation goes on from the same place.
      { trace, key: links.has(trace) ? null : takerOf(trace).key, act: trace.clues.failed ? 'peeks' : 'takes' },
      { trace, key: carriedOn.has(trace) ? null : trace.clues.leaves[naming], act: 'leaves' },
    ])
    for (const [call, before] of pairOffers(offers, MAX_PAUSE_MS)) {
      links.set(call, { before, isSameTurn: takerOf(call).isSameTurn })
      if (!call.clues.failed) carriedOn.add(before)
    }
  }

  // A call whose very history is known, but was carried on by another, is a branch. A weaker key would find a stranger.
  const known = new Set(calls.flatMap(({ clues: { leaves } }) => leaves.whole ?? []))
  const isBranch = ({ takes }: CallClues): boolean => known.has(takes.whole ?? '')
  for (const naming of NAMINGS) {
    const isSure = naming === 'reply' || naming === 'whole'
    pair(
      ({ clues }) => ({ key: isSure || !isBranch(clues) ? clues.takes[naming] : null, isSameTurn: clues.isSameTurn }),
      naming,
    )
  }
  pair(({ clues }) => (isBranch(clues) ? { key: null, isSameTurn: false } : clues.pastOne), 'whole')
  return links
}

function toolOffers(trace: Call): Offer<Call>[] {
  const { asks, runs } = trace.clues
  return runs ? [{ trace, key: runs, act: 'takes' }] : asks.map((key) => ({ trace, key, act: 'leaves' }))
}

function retryOffers(trace: Call): Offer<Call>[] {
  const { input, failed } = trace.clues
  return [
    { trace, key: input, act: 'takes' },
    { trace, key: failed ? input : null, act: 'leaves' },
  ]
}
