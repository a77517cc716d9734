import type { Json } from './json.ts'

/** Flat keys, as sent. Integers past 2^53, NaN and the infinities are strings; bytes are base64. */
export type Attributes = Record<string, Json>

/** What a span stands for, whichever dialect it was written in. */
export type SpanKind = 'agent' | 'model' | 'embedding' | 'tool' | 'retrieval' | 'step' | 'other'

export type SpanStatus = 'unset' | 'ok' | 'error'

export interface SpanEvent {
  name: string
  timeNs: string
  attributes: Attributes
  /** Only where the event was sent as a log record. */
  body?: Json
}

export interface SpanLink {
  traceId: string
  spanId: string
  attributes: Attributes
}

/** The parts of OTLP that are kept but seldom read. Empty ones are left out. */
export interface SpanExtras {
  otelKind?: number
  flags?: number
  traceState?: string
  links?: SpanLink[]
  scopeVersion?: string
  scopeAttributes?: Attributes
  droppedAttributes?: number
  droppedEvents?: number
  droppedLinks?: number
}

/** What only a log record has. */
export interface LogFields {
  body: Json
  eventName: string
  severityNumber: number
  severityText: string
  timeNs: string
  observedNs: string
  /** It was sent with a trace id. Otherwise it was given one. */
  isTraced: boolean
  /** How many equal records came before it in its request, if any did. */
  repeat?: number
}

/**
 * A span, or a log record in the shape of one, so that both are stored, found and dropped as copies alike. A log record
 * is named after its event, lasts no time, and has a hash of itself as its id and the span that it tells of as its parent.
 */
export interface Span {
  /** The project that this span named. Its turn takes the topmost span's. */
  project: string
  traceId: string
  spanId: string
  parentSpanId: string | null
  name: string
  kind: SpanKind
  /** Nanoseconds since 1970; 0 when the sender left it out. */
  startNs: bigint
  endNs: bigint
  status: SpanStatus
  statusMessage: string | null
  attributes: Attributes
  events: SpanEvent[]
  resource: Attributes
  scope: string
  extras: SpanExtras
  log?: LogFields | undefined
}

/** The span with these log records among its events. Those of one moment stay in the order in which they were sent. */
export function withLogs(span: Span, logs: Span[]): Span {
  if (logs.length === 0) return span
  const events = logs
    .toSorted((a, b) => Number(a.startNs - b.startNs))
    .map(({ name, startNs, attributes, log }) => ({
      name,
      timeNs: String(startNs),
      attributes,
      body: log?.body ?? null,
    }))
  return { ...span, events: [...span.events, ...events] }
}

/** One of some records, with the log records among them as its events. */
export function spanAmong(records: Span[], spanId: string): Span | null {
  const span = records.find((record) => record.spanId === spanId)
  const logs = records.filter(({ log }) => log)
  return span ? withLogs(span, logs) : null
}

export interface Timed {
  /** Milliseconds since 1970, to the microsecond. */
  startTime: number
  durationMs: number | null
}

/** A missing time or an end before the start leaves the duration unknown. */
export function timingOf({ startNs, endNs }: Pick<Span, 'startNs' | 'endNs'>): Timed {
  const known = startNs > 0n && endNs >= startNs
  return {
    startTime: Number((startNs || endNs) / 1000n) / 1000,
    durationMs: known ? Number(endNs - startNs) / 1e6 : null,
  }
}

/** SDKs round start times to the millisecond, so spans that follow each other can seem to overlap by this much. */
export const CLOCK_SLACK_MS = 2

export function endTimeOf({ startTime, durationMs }: Timed): number {
  return startTime + (durationMs ?? 0)
}

/** Of two copies of a span the one that ends later wins. Ties go by content, so that arrival order never matters. */
export function supersedes(copy: Span, other: Span): boolean {
  if (copy.endNs !== other.endNs) return copy.endNs > other.endNs
  const [mine, theirs] = [contentOf(copy), contentOf(other)]
  return mine.length === theirs.length ? mine > theirs : mine.length > theirs.length
}

function contentOf(span: Span): string {
  return JSON.stringify(span, (_, value) => (typeof value === 'bigint' ? String(value) : value))
}

/** From the first start to the last end, since children can outlive their root. */
export function envelopeOf(spans: Span[]): Pick<Span, 'startNs' | 'endNs'> {
  let [startNs, endNs] = [0n, 0n]
  for (const span of spans) {
    const start = span.startNs || span.endNs
    if (start > 0n && (startNs === 0n || start < startNs)) startNs = start
    if (span.endNs >= span.startNs && span.endNs > endNs) endNs = span.endNs
  }
  return { startNs, endNs }
}
