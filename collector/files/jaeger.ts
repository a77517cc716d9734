import { isObject } from '../../store/json.ts'
import { asMessage, child, children, MalformedError, text, type Wire } from '../otlp/values.ts'

// The JSON of Jaeger's query API and of its download. This undoes OpenTelemetry's mapping of spans to Jaeger's model.

const VALUE_FIELDS = new Map([
  ['bool', 'boolValue'],
  ['int64', 'intValue'],
  ['float64', 'doubleValue'],
  ['binary', 'bytesValue'],
])

/** An answer with its traces in `data`, or one trace. */
export function isJaeger(document: Wire): boolean {
  const traces = [document.data ?? document].flat()
  const isAnswer = 'data' in document && 'errors' in document && 'total' in document
  return isAnswer || traces.some((trace) => isObject(trace) && [trace.spans].flat().some(isJaegerSpan))
}

function isJaegerSpan(span: unknown): boolean {
  return isObject(span) && 'operationName' in span
}

export function fromJaeger(document: Wire): Wire {
  const traces = 'data' in document ? children(document, 'data') : [document]
  const [error] = traces.length === 0 ? children(document, 'errors') : []
  if (error) throw new MalformedError(`an error from Jaeger in place of traces (${text(error, 'msg')})`)
  return { resourceSpans: traces.flatMap((trace) => children(trace, 'spans').map((span) => convert(span, trace))) }
}

function convert(span: Wire, trace: Wire): Wire {
  const process = asMessage(span.process ?? child(trace, 'processes')[text(span, 'processID')], 'a process')
  const service = process.serviceName ? [{ key: 'service.name', value: process.serviceName }] : []
  const tags = tagsOf(span, 'tags')
  const traceId = padded(span.traceID ?? trace.traceID, 32)
  const references = children(span, 'references').map((reference) => ({
    isChild: reference.refType === 'CHILD_OF',
    traceId: padded(reference.traceID, 32),
    spanId: padded(reference.spanID, 16),
  }))
  const inTrace = references.filter((reference) => reference.traceId === traceId)
  const parent = inTrace.find(({ isChild }) => isChild) ?? inTrace[0]
  const scope = {
    name: tags.take('otel.scope.name', 'otel.library.name'),
    version: tags.take('otel.scope.version', 'otel.library.version'),
  }
  const converted = {
    traceId,
    spanId: padded(span.spanID, 16),
    parentSpanId: parent?.spanId ?? padded(span.parentSpanID, 16),
    name: span.operationName,
    kind: tags.take('span.kind'),
    flags: span.flags,
    traceState: tags.take('w3c.tracestate'),
    startTimeUnixNano: nanoseconds(span.startTime),
    endTimeUnixNano: span.startTime ? nanoseconds(span.startTime, span.duration) : undefined,
    status: statusOf(tags),
    events: children(span, 'logs').map(toEvent),
    links: references.filter((reference) => reference !== parent),
    droppedAttributesCount: tags.take('otel.dropped_attributes_count'),
    droppedEventsCount: tags.take('otel.dropped_events_count'),
    droppedLinksCount: tags.take('otel.dropped_links_count'),
    attributes: tags.rest(),
  }
  return {
    resource: { attributes: [...service, ...children(process, 'tags')].map(toAttribute) },
    scopeSpans: [{ scope, spans: [converted] }],
  }
}

function statusOf(tags: Tags): Wire {
  // Any other value is the application's own attribute.
  const flag = /^(true|false)$/.test(String(tags.get('error'))) ? String(tags.take('error')) : undefined
  return {
    code: tags.take('otel.status_code') ?? (flag === 'true' ? 'error' : 'unset'),
    message: tags.take('otel.status_description'),
  }
}

function toEvent(log: Wire): Wire {
  const fields = tagsOf(log, 'fields')
  const name = fields.take('event') ?? fields.get('message')
  return { timeUnixNano: nanoseconds(log.timestamp), name, attributes: fields.rest() }
}

interface Tags {
  get(key: string): unknown
  /** The value of the first of these keys that is there. None of them is left for `rest`. */
  take(...keys: string[]): unknown
  rest(): Wire[]
}

function tagsOf(holder: Wire, name: string): Tags {
  const tags = new Map(children(holder, name).map((tag) => [tag.key, tag]))
  return {
    get: (key) => tags.get(key)?.value,
    take(...keys) {
      const value = keys.map((key) => tags.get(key)?.value).find((found) => found !== undefined)
      for (const key of keys) tags.delete(key)
      return value
    },
    rest: () => [...tags.values()].map(toAttribute),
  }
}

function toAttribute({ key, type, value }: Wire): Wire {
  const written = typeof value === 'object' && value !== null ? JSON.stringify(value) : value
  return { key, value: { [VALUE_FIELDS.get(String(type).toLowerCase()) ?? 'stringValue']: written } }
}

/** Jaeger leaves out leading zeros, and has trace ids of 8 bytes too. */
function padded(id: unknown, digits: number): unknown {
  return typeof id === 'string' && /^[\da-f]+$/i.test(id) ? id.toLowerCase().padStart(digits, '0') : id
}

/** The sum of microseconds. What is no number is passed on as such, so that only its span is left out. */
function nanoseconds(...microseconds: unknown[]): string {
  const sum = microseconds.reduce<number>((total, part) => total + Number(part ?? 0), 0)
  return Number.isFinite(sum) ? String(BigInt(Math.round(sum)) * 1000n) : 'NaN'
}
