import { type Span, timingOf } from './span.ts'
import type { ReceivedSpan } from './telemetry.ts'

/** One stored copy of a span. */
export interface Copy {
  span: Span
  seq: number
  receivedAt: number
  imported: boolean
  /** In characters, as stored. */
  size: number
}

type Encoded = 'attributes' | 'events' | 'resource' | 'extras'
export type SpanRow = Omit<Span, Encoded | 'log'> &
  Record<Encoded, string> & { seq: number; receivedAt: number; imported: boolean; isLog: boolean }

/** The columns that a span does not have as they are. */
export function toSpanRows(batch: ReceivedSpan[], firstSeq: number): Copy[] {
  const receivedAt = Date.now()
  // The spans of one request share their resource object.
  const resources = new Map<object, string>()
  return batch.map(({ span, imported }, index) => {
    const resource = resources.get(span.resource) ?? JSON.stringify(span.resource)
    resources.set(span.resource, resource)
    const attributes = JSON.stringify(span.attributes)
    const events = span.log || span.events.length > 0 ? JSON.stringify(span.log ?? span.events) : '[]'
    const extras = JSON.stringify(span.extras)
    const size = attributes.length + events.length + resource.length
    const seq = firstSeq + index
    const isLog = span.log !== undefined
    const { startTime, durationMs } = timingOf(span)
    return { span, startTime, durationMs, seq, receivedAt, imported, isLog, size, attributes, events, resource, extras }
  })
}

export function fromSpanRow(row: SpanRow): Span {
  return {
    project: row.project,
    traceId: row.traceId,
    spanId: row.spanId,
    parentSpanId: row.parentSpanId,
    name: row.name,
    kind: row.kind,
    startNs: row.startNs,
    endNs: row.endNs,
    status: row.status,
    statusMessage: row.statusMessage,
    attributes: JSON.parse(row.attributes),
    events: row.isLog ? [] : JSON.parse(row.events),
    resource: JSON.parse(row.resource),
    scope: row.scope,
    extras: JSON.parse(row.extras),
    ...(row.isLog && { log: JSON.parse(row.events) }),
  }
}
