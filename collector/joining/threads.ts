import { groupBy } from '../../store/group.ts'
import { stableId } from '../../store/ids.ts'
import { endTimeOf, envelopeOf, type Span, timingOf } from '../../store/span.ts'
import type { Place, Tie } from '../../store/ties.ts'
import { kindOf, partInTurn } from '../conventions/index.ts'

// Coding agents name their conversation on all that they send, but spread a turn over traces and loose log records.

export type ThreadClues = {
  by: 'thread'
  hasPrompt: boolean
  hasLead: boolean
  turn: string | null
  /** Its id is the sender's, and not one that a log record was given. */
  isTraced: boolean
  endTime: number
}

/** A prompt can be logged a little after the short trace that it started. */
const LOG_DELAY_MS = 100

export function tieToThread(spans: [Span, ...Span[]]): Tie<ThreadClues> | null {
  const parts = spans.flatMap((span) => {
    const part = partInTurn(span)
    return part ? { ...part, span } : []
  })
  const [first] = parts.sort(
    (a, b) => Number(a.span.startNs - b.span.startNs) || (a.span.spanId < b.span.spanId ? -1 : 1),
  )
  if (!first) return null
  const lead = parts.find(({ role }) => role === 'lead')
  // What a tool sets off, such as a sub-agent, begins no turn.
  const isSetOff = ({ span }: { span: Span }): boolean =>
    lead !== undefined && span.startNs < lead.span.startNs && kindOf(span) === 'tool'
  const timing = timingOf(envelopeOf(spans))
  return {
    traceId: first.span.traceId,
    startTime: timing.startTime,
    // A sub-agent may have a conversation of its own, within the trace of the turn that started it.
    keys: [...new Set(parts.map(({ conversation }) => conversation))].map((one) => stableId(first.span.project, one)),
    clues: {
      by: 'thread',
      hasPrompt: parts.some(({ role }) => role === 'prompt'),
      hasLead: lead !== undefined && !parts.some(isSetOff),
      turn: parts.find(({ turn }) => turn)?.turn ?? null,
      isTraced: first.span.log?.isTraced ?? true,
      endTime: endTimeOf(timing),
    },
  }
}

export function placeThreads(ties: Tie<ThreadClues>[]): Map<string, Place> {
  const places = new Map<string, Place>()
  const mainOf = mainConversations(ties)
  for (const [circle = '', thread] of groupBy(ties, ({ keys }) => mainOf.get(keys[0]) ?? keys[0])) {
    const turns = turnsOf(thread)
    const latest = turns.findLastIndex(({ hasPrompt }) => hasPrompt)
    for (const [index, { members }] of turns.entries()) {
      const turnId = (members.find(({ clues }) => clues.isTraced) ?? members[0])?.traceId ?? ''
      for (const { traceId } of members) places.set(traceId, { turnId, circle, isOver: index < latest })
    }
  }
  return places
}

/** For each conversation that shares a trace with others, the one that they all began in. */
function mainConversations(ties: Tie<ThreadClues>[]): Map<string | undefined, string | undefined> {
  const mainOf = new Map<string | undefined, string | undefined>()
  for (const { keys } of ties.filter(({ keys }) => keys.length > 1).sort(inOrder)) {
    const main = mainOf.get(keys[0]) ?? keys[0]
    for (const key of keys) if (!mainOf.has(key)) mainOf.set(key, main)
  }
  return mainOf
}

type Gathered = Pick<ThreadClues, 'hasPrompt' | 'hasLead' | 'turn' | 'endTime'> & { members: Tie<ThreadClues>[] }

/** Each goes to the turn that it names, or else to the one in hand, unless it can only be the start of the next. */
function turnsOf(thread: Tie<ThreadClues>[]): Gathered[] {
  const turns: Gathered[] = []
  const named = new Map<string | null, Gathered>()
  for (const tie of thread.toSorted(inOrder)) {
    const { clues } = tie
    const latest = turns.at(-1)
    let turn = named.get(clues.turn) ?? (latest && !startsAnother(tie, latest) ? latest : undefined)
    if (!turn) {
      turn = { members: [], hasPrompt: false, hasLead: false, turn: null, endTime: 0 }
      turns.push(turn)
    }
    turn.members.push(tie)
    turn.hasPrompt ||= clues.hasPrompt
    turn.hasLead ||= clues.hasLead
    turn.turn ??= clues.turn
    turn.endTime = Math.max(turn.endTime, clues.endTime)
    if (clues.turn !== null) named.set(clues.turn, turn)
  }
  return turns
}

/** A turn has one prompt, one lead and one name. */
function startsAnother({ startTime, clues }: Tie<ThreadClues>, turn: Gathered): boolean {
  if (clues.turn !== null && turn.turn !== null) return true
  if (clues.hasLead && turn.hasLead) return true
  if (clues.hasPrompt) return turn.hasPrompt || !turn.hasLead || startTime > turn.endTime + LOG_DELAY_MS
  return clues.hasLead && !turn.hasPrompt
}

function inOrder(a: Tie<ThreadClues>, b: Tie<ThreadClues>): number {
  return (
    a.startTime - b.startTime ||
    Number(b.clues.hasPrompt) - Number(a.clues.hasPrompt) ||
    (a.traceId < b.traceId ? -1 : 1)
  )
}
