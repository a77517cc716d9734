import { groupBy } from '../../store/group.ts'
import { envelopeOf, type Span, type SpanKind, withLogs } from '../../store/span.ts'
import type { SpanFacts, Told } from '../conventions/convention.ts'
import { kindOf, readFacts, tell } from '../conventions/index.ts'

/** A span, or a call that only log records tell of, and what it means. */
export interface Reading {
  span: Span
  kind: SpanKind
  facts: SpanFacts
}

/** A log record is written a moment after what it tells of, and its duration is rounded. */
const SLACK_NS = { agent: 1_000_000_000n, model: 10_000_000n, tool: 10_000_000n }

/**
 * Makes one reading of each thing that happened, whether a span, log records or both told of it.
 * `isRetold` says that they are no longer the spans as sent.
 */
export function readRecords(records: [Span, ...Span[]]): { readings: Reading[]; isRetold: boolean } {
  const logs = groupBy(
    records.filter(({ log }) => log),
    ({ parentSpanId }) => parentSpanId,
  )
  const readings = records.flatMap((record) =>
    record.log ? [] : read(withLogs(record, logs.get(record.spanId) ?? [])),
  )
  const told = tell(records)
  if (told.length === 0) {
    const waiting = { span: { ...records[0], parentSpanId: null }, kind: 'other', facts: {} } as const
    return { readings: readings.length > 0 ? readings : [waiting], isRetold: false }
  }

  const byId = new Map(readings.map((reading) => [reading.span.spanId, reading]))
  for (const { by, kind, startNs, endNs, facts } of told) {
    const reading = byId.get(by.spanId)
    if (!reading) continue
    reading.span = { ...reading.span, startNs: startNs ?? by.startNs, endNs: endNs ?? by.endNs }
    reading.kind = kind
    addFacts(reading, facts)
  }
  const logged = foldLogs(
    told.filter(({ by }) => by.log),
    readings,
    byId,
  )
  return { readings: hangTogether(readings, logged, byId), isRetold: true }
}

function read(span: Span): Reading {
  const kind = kindOf(span)
  return { span, kind, facts: readFacts(span, kind) }
}

function addFacts(reading: Reading, facts: SpanFacts): void {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined)
  reading.facts = { ...reading.facts, ...Object.fromEntries(known) }
}

/** Adds what logs tell to the span of the same call. Returns the calls that have none. */
function foldLogs(told: Told[], readings: Reading[], byId: Map<string, Reading>): Reading[] {
  const free = new Set(readings)
  const ofKind = groupBy(readings, ({ kind }) => kind)
  const byCallId = groupBy(readings, ({ kind, facts }) => `${kind} ${callIdOf(facts)}`)
  const spanless: Reading[] = []
  // The latest first: of several attempts within one span, it is the last that the span tells of.
  for (const { by, kind, name = by.name, startNs = by.startNs, endNs = by.endNs, facts } of told.toReversed()) {
    const callId = callIdOf(facts)
    const fits = (other: Reading): boolean =>
      free.has(other) &&
      other.kind === kind &&
      other.span.startNs <= endNs + SLACK_NS[kind] &&
      other.span.endNs >= startNs - SLACK_NS[kind] &&
      !(callId && callIdOf(other.facts)) &&
      (facts.tool ?? other.facts.tool) === (other.facts.tool ?? facts.tool)
    const distance = ({ span }: Reading): number =>
      Math.abs(Number(span.endNs - endNs)) + Math.abs(Number(span.startNs - startNs))
    const parent = byId.get(by.parentSpanId ?? '')
    const same =
      (callId ? byCallId.get(`${kind} ${callId}`)?.findLast((other) => free.has(other)) : undefined) ??
      (parent && fits(parent) ? parent : undefined) ??
      ofKind
        .get(kind)
        ?.filter(fits)
        .sort((a, b) => distance(a) - distance(b))[0]
    if (same) {
      free.delete(same)
      addFacts(same, facts)
    } else {
      const status = facts.error === undefined ? 'unset' : 'error'
      const reading: Reading = { span: { ...by, name, kind, startNs, endNs, status }, kind, facts: {} }
      addFacts(reading, facts)
      spanless.push(reading)
    }
  }
  return spanless
}

function callIdOf({ toolCallId, requestId }: SpanFacts): string | undefined {
  return toolCallId ?? requestId
}

/** What has no parent goes under the turn's agent. If only a prompt stands for that, it lasts as long as all the rest. */
function hangTogether(spans: Reading[], logged: Reading[], byId: Map<string, Reading>): Reading[] {
  const all = [...spans, ...logged]
  const prompt = logged.findLast(({ kind }) => kind === 'agent')
  const [agent] = spans.filter(({ kind }) => kind === 'agent').sort((a, b) => Number(a.span.startNs - b.span.startNs))
  const parentSpanId = (prompt ?? agent)?.span.spanId ?? null
  for (const reading of prompt ? all : logged) {
    if (!byId.has(reading.span.parentSpanId ?? '')) reading.span = { ...reading.span, parentSpanId }
  }
  if (prompt) prompt.span = { ...prompt.span, ...envelopeOf(all.map(({ span }) => span)), parentSpanId: null }
  return all
}
