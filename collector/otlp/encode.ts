import type { Json } from '../../store/json.ts'
import type { Attributes, LogFields, Span } from '../../store/span.ts'
import { projectOf } from '../conventions/index.ts'
import { REPEAT_KEY } from './logs.ts'
import { PROJECT_KEY } from './origin.ts'
import { STATUSES } from './spans.ts'
import type { Wire } from './values.ts'

// The way back from decode.ts: spans and log records to OTLP/JSON that decodes to the same.

const SPAN_LEVELS = ['resourceSpans', 'scopeSpans', 'spans'] as const
const LOG_LEVELS = ['resourceLogs', 'scopeLogs', 'logRecords'] as const

/**
 * Requests of one signal each, in one line each. They are at most `maxLength` characters long, unless one span alone is
 * longer. Spans keep their order, and so do log records.
 */
export function* encodeRequests(records: Span[], maxLength: number): Generator<string> {
  const spans = records.filter(({ log }) => !log)
  // In one request, a second copy would be taken for a repeat.
  const logs = new Map(records.flatMap((record) => (record.log ? [[record.spanId + record.project, record]] : [])))
  yield* requestsOf(spans, SPAN_LEVELS, maxLength)
  yield* requestsOf(logs.values(), LOG_LEVELS, maxLength)
}

/** Joins text, and not objects, so that the length is known as it grows. */
function* requestsOf(records: Iterable<Span>, levels: readonly string[], maxLength: number): Generator<string> {
  const resources = new Map<Attributes, string>()
  const [opening, closing] = [`{"${levels[0]}":[`, ']}]}]}']
  let request = ''
  let last = { resource: '', scope: '' }
  for (const record of records) {
    const resource = resourceOf(record, resources)
    const scope = JSON.stringify(scopeOf(record))
    const item = JSON.stringify(record.log ? encodeLog(record, record.log) : encodeSpan(record))
    const inScope = `{"scope":${scope},"${levels[2]}":[${item}`
    const inResource = `{"resource":${resource},"${levels[1]}":[${inScope}`
    const next = resource !== last.resource ? `]}]},${inResource}` : scope !== last.scope ? `]},${inScope}` : `,${item}`
    if (request && request.length + next.length + closing.length > maxLength) {
      yield request + closing
      request = ''
    }
    request += request ? next : opening + inResource
    last = { resource, scope }
  }
  if (request) yield request + closing
}

function resourceOf(record: Span, known: Map<Attributes, string>): string {
  const encode = (attributes: Attributes): string => JSON.stringify({ attributes: keyValues(attributes) })
  if (record.project !== projectOf(record)) return encode({ ...record.resource, [PROJECT_KEY]: record.project })
  const encoded = known.get(record.resource) ?? encode(record.resource)
  known.set(record.resource, encoded)
  return encoded
}

function scopeOf({ scope, extras }: Span): Wire {
  return { name: scope, version: extras.scopeVersion, attributes: keyValues(extras.scopeAttributes ?? {}) }
}

function encodeSpan({ extras, events, ...span }: Span): Wire {
  return {
    traceId: span.traceId,
    spanId: span.spanId,
    traceState: extras.traceState,
    parentSpanId: span.parentSpanId ?? undefined,
    flags: extras.flags,
    name: span.name,
    kind: extras.otelKind,
    startTimeUnixNano: String(span.startNs),
    endTimeUnixNano: String(span.endNs),
    attributes: keyValues(span.attributes),
    droppedAttributesCount: extras.droppedAttributes,
    events:
      events.length > 0
        ? events.map(({ timeNs, name, attributes }) => ({
            timeUnixNano: timeNs,
            name,
            attributes: keyValues(attributes),
          }))
        : undefined,
    droppedEventsCount: extras.droppedEvents,
    links: extras.links?.map((link) => ({ ...link, attributes: keyValues(link.attributes) })),
    droppedLinksCount: extras.droppedLinks,
    status: { code: STATUSES.indexOf(span.status) || undefined, message: span.statusMessage ?? undefined },
  }
}

function encodeLog({ traceId, parentSpanId, attributes, extras }: Span, log: LogFields): Wire {
  return {
    timeUnixNano: log.timeNs,
    observedTimeUnixNano: log.observedNs,
    severityNumber: log.severityNumber || undefined,
    severityText: log.severityText || undefined,
    eventName: log.eventName || undefined,
    body: log.body === null ? undefined : anyValue(log.body),
    attributes: keyValues(log.repeat ? { ...attributes, [REPEAT_KEY]: log.repeat } : attributes),
    droppedAttributesCount: extras.droppedAttributes,
    flags: extras.flags,
    traceId: log.isTraced ? traceId : undefined,
    spanId: parentSpanId ?? undefined,
  }
}

function keyValues(attributes: Attributes): Wire[] | undefined {
  const pairs = Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }))
  return pairs.length > 0 ? pairs : undefined
}

function anyValue(value: Json): Wire {
  if (typeof value === 'string') return { stringValue: value }
  if (typeof value === 'boolean') return { boolValue: value }
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value }
  if (value === null) return {}
  return Array.isArray(value)
    ? { arrayValue: { values: value.map(anyValue) } }
    : { kvlistValue: { values: keyValues(value) } }
}
