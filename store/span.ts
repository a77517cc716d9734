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
