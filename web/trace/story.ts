import type { TurnDetail } from '../../api/types.ts'
import type { SpanOutline } from '../data/types.ts'
import { type Entry, foldLoops, type LoopEntry, type Places, type Step, stepsOf } from './entries.ts'
import { type Marks, marksOf } from './marks.ts'

/** A turn, indexed for the views that show it. */
export interface Story {
  id: string
  detail: TurnDetail
  marks: Marks
  places: Places
  /** By the parent's id, in order of time. */
  children: Map<string | null, SpanOutline[]>
  steps: Step[]
  /** The same steps, with loops folded. */
  entries: Entry[]
  byKey: Map<string, Entry>
  loopOf: Map<Entry, LoopEntry>
  /** The step that best stands for each span, where one does. */
  stepOfSpan: Map<string, Step>
}

const stories = new WeakMap<TurnDetail, Story>()

export function storyOf(detail: TurnDetail): Story {
  const story = stories.get(detail) ?? index(detail)
  stories.set(detail, story)
  return story
}

function index(detail: TurnDetail): Story {
  const children = Map.groupBy(detail.spans, (span) => span.parentSpanId)
  const places = placesOf(children, new Set(detail.toolCalls.map((call) => call.callId)))
  const marks = marksOf(detail)
  const steps = stepsOf(detail, places, marks)
  const entries = foldLoops(steps)
  const loops = entries.filter((entry) => entry.type === 'loop')
  return {
    id: detail.turn.turnId,
    detail,
    marks,
    places,
    children,
    steps,
    entries,
    byKey: new Map([...steps, ...loops].map((entry) => [entry.key, entry])),
    loopOf: new Map(loops.flatMap((loop) => loop.steps.map((step) => [step, loop]))),
    stepOfSpan: stepsOfSpans(steps, places),
  }
}

/** Parents come before their children. Nothing recurses, since a trace can be of any depth. */
function placesOf(children: Story['children'], toolSpans: Set<string>): Places {
  const places: Places = new Map(children.get(null)?.map((span) => [span.spanId, { span, depth: 0, owner: null }]))
  for (const [spanId, { span: parent, depth, owner: outer }] of places) {
    const owner = toolSpans.has(spanId) || parent.kind === 'agent' ? spanId : outer
    const inner = depth + Number(toolSpans.has(spanId))
    for (const span of children.get(spanId) ?? []) places.set(span.spanId, { span, depth: inner, owner })
  }
  return places
}

function stepsOfSpans(steps: Step[], places: Places): Map<string, Step> {
  const best = new Map<string, Step>()
  const offer = (spanId: string | null, step: Step): unknown => spanId && !best.has(spanId) && best.set(spanId, step)
  for (const step of steps) if (step.key === step.span.spanId) offer(step.key, step)
  for (const step of steps)
    if (step.type === 'message' && step.message.role === 'assistant') offer(step.span.spanId, step)
  for (const step of steps) if (step.type === 'tool') offer(step.call.requestedBy, step)
  for (const step of steps) offer(step.span.spanId, step)
  // What ran inside a call, such as its HTTP request, is part of that call.
  for (const { span } of places.values()) {
    const outer = best.get(span.parentSpanId ?? '')
    if (outer && outer.span.kind !== 'agent' && outer.span.parentSpanId !== null) offer(span.spanId, outer)
  }
  return best
}
