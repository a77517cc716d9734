import { groupBy } from '../../store/group.ts'
import { envelopeOf, type Span, type SpanKind, withLogs } from '../../store/span.ts'
import type { SpanFacts, Told } from '../conventions/convention.ts'
import { readSpan, tell } from '../conventions/index.ts'

/** A span, or a call that only log records tell of, and what it means. */
export interface Reading {
  span: Span
  kind: SpanKind
  facts: SpanFacts
}

/** A log record is written a moment after what it tells of, and its duration is rounded. */
const SLACK_NS = { agent: 1_000_000_000n, model: 10_000_000n, tool: 10_000_000n, step: 0n }

/**
 * Makes one reading of each thing that happened, whether a span, log records or both told of it.
 * `isRetold` says that they are no longer the spans as sent.
 */
export function readRecords(records: [Span, ...Span[]]): { readings: Reading[]; isRetold: boolean } {
  const logs = groupBy(
    records.filter(({ log }) => log),
    ({ parentSpanId }) => parentSpanId,
  )
  const readings = records
    .filter(({ log }) => !log)
    .map((span) => readSpan(withLogs(span, logs.get(span.spanId) ?? [])))
  const told = tell(records)
  if (told.length === 0) {
    const waiting = { span: records[0], kind: 'other', facts: {} } as const
    return { readings: readings.length > 0 ? readings : [waiting], isRetold: false }
  }

  const byId = new Map(readings.map((reading) => [reading.span.spanId, reading]))
  for (const { by, kind, name = by.name, startNs = by.startNs, endNs = by.endNs, facts } of told) {
    const reading = byId.get(by.spanId)
    if (!reading) continue
    reading.span = { ...reading.span, name, startNs, endNs }
    reading.kind = kind
    addFacts(reading, facts)
  }
  const ofLogs = foldLogs(
    told.filter(({ by }) => by.log),
    readings,
    byId,
  )
  const logged = [...ofLogs.values()].filter(({ span }) => span.log)
  const readingOf = ({ spanId }: Span): Reading | undefined => byId.get(spanId) ?? ofLogs.get(spanId)
  for (const { by, under } of told) {
    const [reading, parent] = [readingOf(by), under && readingOf(under)]
    if (reading && parent) reading.span = { ...reading.span, parentSpanId: parent.span.spanId }
  }
  const hidden = new Map(told.filter(({ isHidden }) => isHidden).map(({ by }) => [by.spanId, by]))
  return { readings: hangTogether(without(hidden, readings), without(hidden, logged)), isRetold: true }
}

function without(hidden: Map<string | null, Span>, readings: Reading[]): Reading[] {
  const kept = readings.filter(({ span }) => !hidden.has(span.spanId))
  for (const reading of kept) {
    let { parentSpanId } = reading.span
    // Counted, since parents can form a cycle.
    for (let left = hidden.size; left > 0 && hidden.has(parentSpanId); left--)
      parentSpanId = hidden.get(parentSpanId)?.parentSpanId ?? null
    reading.span = { ...reading.span, parentSpanId }
  }
  return kept
}

function addFacts(reading: Reading, facts: SpanFacts): void {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined)
  reading.facts = { ...reading.facts, ...Object.fromEntries(known) }
}

/** Adds what logs tell to the span of the same call. Returns the reading of each log record, by its id. */
function foldLogs(told: Told[], readings: Reading[], byId: Map<string, Reading>): Map<string, Reading> {
  const free = new Set(readings)
  const ofKind = groupBy(readings, ({ kind }) => kind)
  const byCallId = groupBy(readings, ({ kind, facts }) => `${kind} ${callIdOf(facts)}`)
  const ofLogs = new Map<string, Reading>()
  // The latest first: of several attempts within one span, it is the last that the span tells of.
  for (const { by, kind, name = by.name, startNs = by.startNs, endNs = by.endNs, facts } of told.toReversed()) {
    const callId = callIdOf(facts)
    const fits = (other: Reading): boolean =>
      free.has(other) &&
      other.kind === kind &&
      other.span.startNs <= endNs + SLACK_NS[kind] &&
      other.span.endNs >= startNs - SLACK_NS[kind] &&
      !(callId && callIdOf(other.facts)) &&
      agree(facts.tool, other.facts.tool) &&
      agree(facts.sessionId, other.facts.sessionId)
    const distance = ({ span }: Reading): number =>
      Math.abs(Number(span.endNs - endNs)) + Math.abs(Number(span.startNs - startNs))
    const parent = byId.get(by.parentSpanId ?? '')
    const findSpan = (): Reading | undefined =>
      (callId ? byCallId.get(`${kind} ${callId}`)?.findLast((other) => free.has(other)) : undefined) ??
      (parent && fits(parent) ? parent : undefined) ??
      ofKind
        .get(kind)
        ?.filter(fits)
        .sort((a, b) => distance(a) - distance(b))[0]
    const status = facts.error === undefined ? 'unset' : 'error'
    const standIn: Reading = { span: { ...by, name, kind, startNs, endNs, status }, kind, facts: {} }
    const reading = (kind !== 'step' && findSpan()) || standIn
    free.delete(reading)
    addFacts(reading, facts)
    // A record that told of a call with a span is free to stand for the wait before it.
    if (reading === standIn || !ofLogs.has(by.spanId)) ofLogs.set(by.spanId, reading)
  }
  return ofLogs
}

function agree(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b
}

function callIdOf({ toolCallId, requestId }: SpanFacts): string | undefined {
  return toolCallId ?? requestId
}

/** What has no parent goes under the turn's agent. If only a prompt stands for that, it lasts as long as all the rest. */
function hangTogether(spans: Reading[], logged: Reading[]): Reading[] {
  const all = [...spans, ...logged]
  const ids = new Set<string | null>(all.map(({ span }) => span.spanId))
  const [agent] = all.filter(({ kind }) => kind === 'agent').sort((a, b) => Number(a.span.startNs - b.span.startNs))
  const parentSpanId = agent?.span.spanId ?? null
  for (const reading of agent?.span.log ? all : logged) {
    if (!ids.has(reading.span.parentSpanId)) reading.span = { ...reading.span, parentSpanId }
  }
  if (agent?.span.log) agent.span = { ...agent.span, ...extentOf(all), parentSpanId: null }
  return all
}

/** How long the user waited. What a harness does once the answer is given, such as suggesting a prompt, is left out. */
export function extentOf(readings: Reading[]): Pick<Span, 'startNs' | 'endNs'> {
  const [last] = readings
    .filter(({ kind, facts }) => (kind === 'model' || kind === 'tool') && !facts.isAside)
    .sort((a, b) => Number(b.span.endNs - a.span.endNs))
  const isAnswered = last?.kind === 'model' && last.facts.finishReason !== 'tools'
  const awaited = isAnswered ? readings.filter(({ facts }) => !facts.isAside) : readings
  const { startNs } = envelopeOf(readings.map(({ span }) => span))
  return { startNs, endNs: envelopeOf(awaited.map(({ span }) => span)).endNs }
}
