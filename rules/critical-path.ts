import { groupBy } from '../store/group.ts'
import { endTimeOf, type Timed } from '../store/span.ts'
import type { Message, ModelCall, SpanOutline, ToolCall } from '../store/turn.ts'
import { waitsForPerson } from './tool-names.ts'

/** A stretch of the turn, and what the turn was waiting for during it. */
export interface Stretch extends Timed {
  durationMs: number
  cause: 'model' | 'tool' | 'person' | 'other' | 'idle'
  /** The model, the tool or the span. */
  name: string
  /** The span of that call. */
  spanId: string | null
  /** The innermost span that was running, which may be a step inside that call. */
  innermost: string | null
}

/** What the path needs of a turn, all of which is stored. */
interface Turn extends Timed {
  spans: SpanOutline[]
  modelCalls: Pick<ModelCall, 'callId' | 'model' | 'resumed'>[]
  toolCalls: Pick<ToolCall, 'callId' | 'spanId' | 'tool' | 'source' | 'requestedBy'>[]
  messages: Message[]
}

type Blame = Pick<Stretch, 'cause' | 'name' | 'spanId'>
const IDLE: Blame = { cause: 'idle', name: '', spanId: null }

/**
 * Shares out the turn's whole time, in order. Of spans that ran side by side, the one that ended last held the turn
 * up, so speeding up any other would have gained nothing.
 */
export function criticalPath(turn: Turn): Stretch[] {
  const children = groupBy(
    turn.spans.filter((span) => span.startTime > 0),
    (span) => span.parentSpanId,
  )
  const ends = endsWithDescendants(children)
  const blameOf = createBlame(turn, children)
  const stretches: Stretch[] = []
  const todo = [{ spanId: null as string | null, from: turn.startTime, to: endTimeOf(turn), blame: IDLE }]

  for (const { spanId, from, to, blame } of todo) {
    const endOf = (span: SpanOutline): number => ends.get(span.spanId) ?? 0
    let cursor = to
    for (const child of children.get(spanId)?.toSorted((a, b) => endOf(b) - endOf(a)) ?? []) {
      const [start, end] = [Math.max(child.startTime, from), Math.min(endOf(child), cursor)]
      if (end <= start) continue
      if (cursor > end) stretches.push({ ...blame, innermost: spanId, startTime: end, durationMs: cursor - end })
      todo.push({ spanId: child.spanId, from: start, to: end, blame: blameOf(child, blame) })
      cursor = start
    }
    if (cursor > from) stretches.push({ ...blame, innermost: spanId, startTime: from, durationMs: cursor - from })
  }
  return explainGaps(
    turn,
    stretches.sort((a, b) => a.startTime - b.startTime),
  )
}

type Children = Map<string | null, SpanOutline[]>

/** A child can outlive its parent, as a stream does. */
function endsWithDescendants(children: Children): Map<string, number> {
  const downward = [...(children.get(null) ?? [])]
  for (const span of downward) for (const child of children.get(span.spanId) ?? []) downward.push(child)
  const ends = new Map(downward.map((span) => [span.spanId, endTimeOf(span)]))
  for (const { spanId, parentSpanId } of downward.toReversed()) {
    if (parentSpanId) ends.set(parentSpanId, Math.max(ends.get(parentSpanId) ?? 0, ends.get(spanId) ?? 0))
  }
  return ends
}

function createBlame(turn: Turn, children: Children): (span: SpanOutline, inherited: Blame) => Blame {
  const tools = new Map(turn.toolCalls.map((call) => [call.callId, call.tool]))
  const models = new Map(turn.modelCalls.map((call) => [call.callId, call.model]))
  return ({ spanId, kind, name }, inherited) => {
    const tool = tools.get(spanId)
    const isLeaf = !children.has(spanId)
    if (kind === 'model' || kind === 'embedding') return { cause: 'model', name: models.get(spanId) ?? '', spanId }
    if (kind !== 'agent' && (tool || isLeaf) && waitsForPerson(tool ?? name))
      return { cause: 'person', name: tool ?? name, spanId }
    if (tool) return { cause: 'tool', name: tool, spanId }
    if (inherited.cause !== 'idle') return inherited
    return kind === 'retrieval' || (isLeaf && kind !== 'agent') ? { cause: 'other', name, spanId } : IDLE
  }
}

/** Messages can tell what went on where no span does: a tool that has no span, or a person's turn to speak. */
function explainGaps(turn: Turn, stretches: Stretch[]): Stretch[] {
  const models = new Map(turn.modelCalls.map((call) => [call.callId, call]))
  const spanless = groupBy(
    turn.toolCalls.filter((call) => call.source === 'messages'),
    (call) => call.requestedBy,
  )
  // A code agent's reply is a program, and what comes back as the user's message is its output.
  const wroteCode = new Set(
    turn.messages
      .filter(({ role, text }) => role === 'assistant' && /```|<code>|^Action:/m.test(text))
      .map((message) => message.spanId),
  )

  let previous: Turn['modelCalls'][number] | undefined
  let gaps: Stretch[] = []
  for (const stretch of stretches) {
    const next = stretch.cause === 'model' ? models.get(stretch.spanId ?? '') : undefined
    if (stretch.cause === 'idle') gaps.push(stretch)
    if (!next) continue
    const [call] = (previous && spanless.get(previous.callId)) ?? []
    const blame: Blame | undefined = call
      ? { cause: waitsForPerson(call.tool) ? 'person' : 'tool', name: call.tool, spanId: call.spanId }
      : next.resumed && next !== previous && !wroteCode.has(previous?.callId ?? '')
        ? { cause: 'person', name: '', spanId: null }
        : undefined
    for (const gap of gaps) Object.assign(gap, blame)
    gaps = []
    previous = next
  }
  return stretches
}
