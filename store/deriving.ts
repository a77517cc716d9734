import type { Gathered, HeldTrace } from './gathering.ts'
import { groupBy } from './group.ts'
import type { SpanKind } from './span.ts'
import type { Message, Turn } from './turn.ts'

// What saving derived turns takes, in either database.

export function withTurns<Source extends Gathered>(sources: Source[], turns: Turn[]): { source: Source; turn: Turn }[] {
  const byId = new Map(turns.map((turn) => [turn.turnId, turn]))
  return sources.map((source) => {
    const turn = byId.get(source.turnId)
    if (!turn) throw new Error(`No turn was derived from trace ${source.turnId}`)
    return { source, turn }
  })
}

/** A span's kind is read as it arrives. Its turn, or a later version's conventions, may know better. By span id. */
export function correctedKinds<Trace extends HeldTrace>(
  sources: Gathered<Trace>[],
  turns: Turn[],
): { trace: Trace; kinds: Map<string, SpanKind> }[] {
  const outlines = groupBy(
    turns.flatMap(({ spans }) => spans),
    ({ traceId }) => traceId,
  )
  return sources
    .flatMap(({ traces }) => traces)
    .flatMap((trace) => {
      const stored = new Map<string, string>()
      for (const { spanId, kind, log } of trace.spans) if (!log) stored.set(spanId, kind)
      const changed = outlines.get(trace.traceId)?.filter(({ spanId, kind }) => kind !== (stored.get(spanId) ?? kind))
      return changed?.length ? { trace, kinds: new Map(changed.map(({ spanId, kind }) => [spanId, kind])) } : []
    })
}

/** The tables of records, each with the columns in which a turn has one row at most. */
export const RECORD_KEYS: Record<string, string[]> = {
  findings: ['finding_id'],
  labels: ['name', 'author'],
  scores: ['evaluator', 'version'],
  readings: [],
  marks: ['finding_id'],
}

/** The turns that a late trace has made part of others. */
export function mergesOf(turns: Gathered[]): { from: string; into: string }[] {
  return turns.flatMap(({ turnId: into, traces }) =>
    traces.flatMap(({ traceId, turnId }) => (turnId === traceId && traceId !== into ? { from: traceId, into } : [])),
  )
}

/** The ids of the turns that have gained a trace from another. */
export function movedTurns(turns: Gathered[]): string[] {
  return turns.flatMap(({ turnId, traces }) =>
    traces.some((trace) => (trace.turnId ?? turnId) !== turnId) ? turnId : [],
  )
}

const inputOf = ({ messages, input }: Turn): Message | undefined =>
  messages.find(({ role, text }) => role === 'user' && text === input)
const outputOf = ({ messages, output }: Turn): Message | undefined =>
  messages.find(({ role, text }) => role === 'assistant' && text === output)

/** Which of a turn's messages its input and output are. */
export function placesOfEnds(turn: Turn): Record<`${'input' | 'output'}${'SpanId' | 'Position'}`, unknown> {
  const [input, output] = [inputOf(turn), outputOf(turn)]
  return {
    inputSpanId: input?.spanId,
    inputPosition: input?.position,
    outputSpanId: output?.spanId,
    outputPosition: output?.position,
  }
}

export function otherMessages(turn: Turn): Message[] {
  const [input, output] = [inputOf(turn), outputOf(turn)]
  return turn.messages.filter((message) => message !== input && message !== output)
}
