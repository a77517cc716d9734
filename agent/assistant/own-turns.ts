import { deadlineIn } from '../../store/deadline.ts'
import { excerpt } from '../../store/format.ts'
import type { Reads } from '../../store/reads.ts'
import { type AgentEvent, ofType } from '../harness/events.ts'
import { OWN_PROJECT } from '../own-project.ts'
import type { Tracer } from '../tracing.ts'

/** An earlier answer of a chat, and the turn that its trace is. */
export interface OwnTurn {
  turnId: string
  question: string
}

const MAX_LISTED = 5
/** On a server with a backlog, a question that is not about these turns must not be held up for long. */
const PATIENCE_MS = 3000

/** The answers that have ended, the oldest first. */
export function ownTurnsIn(events: readonly AgentEvent[]): OwnTurn[] {
  const lastEnd = ofType(events, 'ended').at(-1)?.seq ?? 0
  return ofType(events, 'started').flatMap(({ seq, traceId, question }) =>
    traceId && seq < lastEnd ? { turnId: traceId, question } : [],
  )
}

/** It goes with each question, so no checkpoint can lose it. */
export function describeOwnTurns(chatId: string, turns: OwnTurn[]): string {
  if (turns.length === 0) return ''
  const listed = turns.slice(-MAX_LISTED).reverse()
  return `Your earlier answers in this chat are the turns of the session ${chatId} in the project ${OWN_PROJECT}. The latest first: ${JSON.stringify(
    listed.map(({ turnId, question }) => ({ turn_id: turnId, question: excerpt(question, 60) })),
  )}`
}

/** Finds what `describeOwnTurns` wrote. */
export function ownTurnsLineIn(situation: string): string {
  return /^Your earlier answers in this chat are .*$/m.exec(situation)?.[0] ?? ''
}

/** Resolves once the tools can see these turns and their findings, or after a while. */
export async function untilReadable(turns: OwnTurn[], tracer: Tracer, reads: Reads, stop: AbortSignal): Promise<void> {
  if (turns.length === 0) return
  await tracer.flush()
  await reads.untilScanned(
    turns.map(({ turnId }) => turnId),
    AbortSignal.any([stop, deadlineIn(PATIENCE_MS)]),
  )
}
