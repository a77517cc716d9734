import type { SpanKind, TurnDetail } from '../../api/types.ts'
import type { SpanOutline, Timed } from '../data/types.ts'

/** The time in which the model, one tool or one kind of step was at work. Lanes overlap when their spans do. */
export interface Lane {
  label: string
  kind: SpanKind
  /** Longest first. The lane of the time between spans has none. */
  spans: SpanOutline[]
  stretches: Stretch[]
  totalMs: number
}

type Stretch = Timed & { durationMs: number }

/** The largest first. */
export function lanesOf({ turn, spans, modelCalls, toolCalls }: TurnDetail): Lane[] {
  const parents = new Set(spans.map((span) => span.parentSpanId))
  const labels = new Map<string, string>([
    ...modelCalls.map((call) => [call.callId, call.model ?? 'Model'] as const),
    ...toolCalls.map((call) => [call.callId, call.tool] as const),
  ])
  const isWork = ({ spanId, kind }: SpanOutline): boolean =>
    labels.has(spanId) || kind === 'retrieval' || (!parents.has(spanId) && kind !== 'agent')
  const work = spans.filter((span) => span.startTime > 0 && span.durationMs !== null && isWork(span))

  const groups = new Map<string, Pick<Lane, 'label' | 'kind' | 'spans'>>()
  for (const span of work) {
    const label = labels.get(span.spanId) ?? span.name
    const group = groups.get(`${span.kind} ${label}`) ?? { label, kind: span.kind, spans: [] }
    groups.set(`${span.kind} ${label}`, group)
    group.spans.push(span)
  }

  // Time between spans is also where tools without a span of their own ran.
  const untraced = toolCalls.some((call) => call.source === 'messages')
  const between = untraced ? 'Idle or untraced tools' : 'Idle'
  return [
    ...[...groups.values()].map((group) => ({
      ...group,
      spans: group.spans.toSorted((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0)),
      stretches: merge(group.spans),
    })),
    { label: between, kind: 'other' as const, spans: [], stretches: gapsIn(turn, merge(work)) },
  ]
    .map((lane) => ({ ...lane, totalMs: lane.stretches.reduce((sum, stretch) => sum + stretch.durationMs, 0) }))
    .sort((a, b) => b.totalMs - a.totalMs)
}

/** Joins what overlaps, or lies less than `slackMs` apart. */
export function merge(parts: Timed[], slackMs = 0): Stretch[] {
  const merged: Stretch[] = []
  for (const part of parts.toSorted((a, b) => a.startTime - b.startTime)) {
    const last = merged.at(-1)
    if (last && part.startTime <= endOf(last) + slackMs)
      last.durationMs = Math.max(last.durationMs, endOf(part) - last.startTime)
    else merged.push({ startTime: part.startTime, durationMs: part.durationMs ?? 0 })
  }
  return merged
}

function gapsIn(whole: Timed, busy: Stretch[]): Stretch[] {
  const starts = [whole.startTime, ...busy.map(endOf)]
  return starts
    .map((startTime, index) => ({ startTime, durationMs: (busy[index]?.startTime ?? endOf(whole)) - startTime }))
    .filter((gap) => gap.durationMs > 0)
}

function endOf({ startTime, durationMs }: Timed): number {
  return startTime + (durationMs ?? 0)
}
