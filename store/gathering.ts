import { isDeepStrictEqual } from 'node:util'
import { groupBy } from './group.ts'
import type { Span } from './span.ts'
import type { ChangedTurn, Freshness } from './telemetry.ts'
import { type Joiner, MAX_PAUSE_MS, type Place, type Tie } from './ties.ts'

// From the traces that have changed to the turns that are to be derived, in either database.

export interface HeldTrace {
  traceId: string
  /** The winning copy of each span and log record, in the order of arrival. */
  spans: [Span, ...Span[]]
  firstSeq: number
  /** Both tell of the span that arrived last. */
  receivedAt: number
  imported: boolean
  /** As it was last derived, if ever. */
  turnId: string | null
  isTied: boolean
}

export type PlacedTie = Tie & Place

/** The traces of one turn, with the one that names it first. */
export interface Gathered<Trace extends HeldTrace = HeldTrace> {
  turnId: string
  traces: [Trace, ...Trace[]]
  ties: PlacedTie[]
}

export type Source<Trace extends HeldTrace = HeldTrace> = Gathered<Trace> &
  Pick<HeldTrace, 'imported' | 'receivedAt'> & { live: boolean }

/** Asks for the ties in the circles of these traces, of these keys, and of the ties that share one of the keys. */
export type Relatives = {
  traceIds: string[]
  keys: string[]
  /** When each key was first and last used. */
  firsts: string[]
  lasts: string[]
  /** A tie that shares a key counts only within this time. */
  from: number
  to: number
  /** And of those before a key's first use, or after its last, only so many. */
  nearest: number
}

/** For a common key, such as that of a greeting. */
const NEAREST = 200

interface Lookups<Trace> {
  relatives(query: Relatives): Promise<PlacedTie[]>
  load(traceIds: string[]): Promise<Trace[]>
}

/**
 * Places the traces that have changed, and gathers every turn that this touches: their own, and those that gained or
 * lost a trace or moved to another session.
 */
export async function gatherTurns<Trace extends HeldTrace>(
  changed: Trace[],
  joiner: Joiner,
  { relatives, load }: Lookups<Trace>,
): Promise<Gathered<Trace>[]> {
  const fresh = changed.flatMap(({ spans }) => joiner.tieOf(spans) ?? [])
  if (fresh.length === 0 && !changed.some(({ isTied }) => isTied))
    return changed.map((trace) => ({ turnId: trace.traceId, traces: [trace], ties: [] }))

  const changedIds = new Set(changed.map(({ traceId }) => traceId))
  const stored = await relatives(relativesOf(fresh, [...changedIds]))
  const ties = [...stored.filter(({ traceId }) => !changedIds.has(traceId)), ...fresh]
  const places = joiner.place(ties)
  const turnOf = (traceId: string): string => places.get(traceId)?.turnId ?? traceId

  const touched = new Set([...changedIds].map(turnOf))
  for (const { traceId, turnId, circle, isOver } of stored) {
    if (changedIds.has(traceId) || !isDeepStrictEqual({ turnId, circle, isOver }, places.get(traceId)))
      touched.add(turnId).add(turnOf(traceId))
  }
  const others = ties.filter(({ traceId }) => !changedIds.has(traceId) && touched.has(turnOf(traceId)))
  // What has arrived for these since waits for its own batch, where their ties are made anew.
  const unchanged = await load(others.map(({ traceId }) => traceId))

  const tiesOfTurn = groupBy(ties, ({ traceId }) => turnOf(traceId))
  return [...groupBy([...changed, ...unchanged], ({ traceId }) => turnOf(traceId))].map(([turnId, traces]) => ({
    turnId,
    traces: namerFirst(traces, turnId),
    ties: (tiesOfTurn.get(turnId) ?? []).map((tie) => ({ ...tie, ...(places.get(tie.traceId) as Place) })),
  }))
}

function relativesOf(ties: Tie[], traceIds: string[]): Relatives {
  const inOrder = ties.toSorted((a, b) => a.startTime - b.startTime)
  const uses = groupBy(
    inOrder.flatMap(({ keys, startTime }) => keys.map((key) => ({ key, startTime }))),
    ({ key }) => key,
  )
  return {
    traceIds,
    keys: [...uses.keys()],
    firsts: [...uses.values()].map(([first]) => String(first.startTime)),
    lasts: [...uses.values()].map((all) => String(all.at(-1)?.startTime)),
    from: Math.round(inOrder[0]?.startTime ?? 0) - MAX_PAUSE_MS,
    to: Math.round(inOrder.at(-1)?.startTime ?? 0) + MAX_PAUSE_MS,
    nearest: NEAREST,
  }
}

export function namerFirst<Trace extends HeldTrace>(
  traces: [Trace, ...Trace[]],
  turnId: string | null,
): [Trace, ...Trace[]] {
  const rank = ({ traceId }: Trace): number => (traceId === turnId ? 0 : 1)
  return traces.sort((a, b) => rank(a) - rank(b) || a.firstSeq - b.firstSeq)
}

export function spansOf(traces: [HeldTrace, ...HeldTrace[]]): [Span, ...Span[]] {
  return traces.length === 1 ? traces[0].spans : (traces.flatMap(({ spans }) => spans) as [Span, ...Span[]])
}

export function changedTurnOf(
  { traces, ties, live, imported, receivedAt }: Source,
  { quietBefore }: Freshness,
): ChangedTurn {
  const quiet = imported || Boolean(ties[0]?.isOver) || receivedAt <= quietBefore
  return { spans: spansOf(traces), circle: ties[0]?.circle, live, quiet }
}
