import { type Json, parseJson } from '../../store/json.ts'
import type { Attributes, Span, SpanExtras } from '../../store/span.ts'
import { kindOf, projectOf } from '../conventions/index.ts'
import { TraceRequest } from './schema.ts'
import * as wire from './values.ts'
import { MalformedError, type Wire } from './values.ts'

export type Encoding = 'json' | 'protobuf'

export interface Decoded {
  spans: Span[]
  /** Why each span that was left out could not be used. */
  rejections: string[]
}

const STATUSES = ['unset', 'ok', 'error'] as const
const OTEL_KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer']

/** Throws a `MalformedError` when the request as a whole cannot be read. `project` overrides what its spans say. */
export function decodeRequest(body: Uint8Array, encoding: Encoding, project?: string): Decoded {
  if (body.length === 0) return { spans: [], rejections: [] }
  return readRequest(encoding === 'json' ? parseJsonRequest(body) : parseProtobufRequest(body), project)
}

export function parseJsonRequest(body: Uint8Array): Json {
  try {
    return parseJson(new TextDecoder().decode(body))
  } catch (error) {
    throw new MalformedError(`not valid JSON (${(error as Error).message})`)
  }
}

export function parseProtobufRequest(body: Uint8Array): unknown {
  try {
    return TraceRequest.decode(body)
  } catch (error) {
    throw new MalformedError(`not a protobuf ExportTraceServiceRequest (${(error as Error).message})`)
  }
}

export function readRequest(request: unknown, project?: string): Decoded {
  const decoded: Decoded = { spans: [], rejections: [] }
  for (const group of wire.children(wire.asMessage(request, 'the request'), 'resourceSpans')) {
    const resource = wire.attributes(wire.child(group, 'resource'))
    for (const scoped of wire.children(group, 'scopeSpans')) {
      const origin = readOrigin(wire.child(scoped, 'scope'), resource, project)
      for (const span of wire.list(scoped, 'spans')) {
        try {
          decoded.spans.push(readSpan(wire.asMessage(span, 'a span'), origin))
        } catch (error) {
          if (!(error instanceof MalformedError)) throw error
          const name = (span as Wire | null)?.name
          decoded.rejections.push(
            `span ${JSON.stringify(typeof name === 'string' ? name.slice(0, 80) : '')}: ${error.message}`,
          )
        }
      }
    }
  }
  return decoded
}

interface Origin {
  project: string | undefined
  resource: Attributes
  scope: string
  scopeVersion: string
  scopeAttributes: Attributes | undefined
}

function readOrigin(scope: Wire, resource: Attributes, project: string | undefined): Origin {
  const attributes = wire.attributes(scope)
  return {
    project,
    resource,
    scope: wire.text(scope, 'name'),
    scopeVersion: wire.text(scope, 'version'),
    scopeAttributes: Object.keys(attributes).length > 0 ? attributes : undefined,
  }
}

function readSpan(message: Wire, origin: Origin): Span {
  const traceId = wire.id(message, 'traceId', 16)
  const spanId = wire.id(message, 'spanId', 8)
  if (!traceId || !spanId) throw new MalformedError(`${traceId ? 'spanId' : 'traceId'} is missing or all zeros`)
  const status = wire.child(message, 'status')
  const span: Span = {
    project: '',
    traceId,
    spanId,
    parentSpanId: wire.id(message, 'parentSpanId', 8),
    name: wire.text(message, 'name'),
    kind: 'other',
    startNs: wire.nanoseconds(message, 'startTimeUnixNano'),
    endNs: wire.nanoseconds(message, 'endTimeUnixNano'),
    status: STATUSES[wire.enumeration(status, 'code', STATUSES)] ?? 'unset',
    statusMessage: wire.text(status, 'message') || null,
    attributes: wire.attributes(message),
    events: wire.children(message, 'events').map((event) => ({
      name: wire.text(event, 'name'),
      timeNs: String(wire.nanoseconds(event, 'timeUnixNano')),
      attributes: wire.attributes(event),
    })),
    resource: origin.resource,
    scope: origin.scope,
    extras: readExtras(message, origin),
  }
  span.project = origin.project ?? projectOf(span)
  span.kind = kindOf(span)
  return span
}

function readExtras(message: Wire, origin: Origin): SpanExtras {
  const count = (name: string): number | undefined => Number(wire.text(message, name)) || undefined
  const links = wire.children(message, 'links').map((link) => ({
    traceId: wire.id(link, 'traceId', 16) ?? '',
    spanId: wire.id(link, 'spanId', 8) ?? '',
    attributes: wire.attributes(link),
  }))
  return {
    otelKind: wire.enumeration(message, 'kind', OTEL_KINDS) || undefined,
    flags: count('flags'),
    traceState: wire.text(message, 'traceState') || undefined,
    links: links.length > 0 ? links : undefined,
    scopeVersion: origin.scopeVersion || undefined,
    scopeAttributes: origin.scopeAttributes,
    droppedAttributes: count('droppedAttributesCount'),
    droppedEvents: count('droppedEventsCount'),
    droppedLinks: count('droppedLinksCount'),
  }
}

export function describeRejections(rejections: string[]): string {
  const more = rejections.length > 3 ? `; and ${rejections.length - 3} more` : ''
  return `${rejections.slice(0, 3).join('; ')}${more}`.toWellFormed()
}
