import type { Span, SpanExtras } from '../../store/span.ts'
import { kindOf, projectOf } from '../conventions/index.ts'
import type { Layout, Origin } from './origin.ts'
import * as wire from './values.ts'
import { MalformedError, type Wire } from './values.ts'

export const STATUSES = ['unset', 'ok', 'error'] as const
const OTEL_KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer']

export function spanLayout(project: string | undefined): Layout {
  return {
    levels: ['resourceSpans', 'scopeSpans', 'spans'],
    read: (message, origin) => readSpan(message, origin, project),
    describe: (span) => `span ${JSON.stringify(typeof span?.name === 'string' ? span.name.slice(0, 80) : '')}`,
  }
}

function readSpan(message: Wire, origin: Origin, project: string | undefined): Span {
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
  span.project = project ?? origin.project ?? projectOf(span)
  span.kind = kindOf(span)
  return span
}

function readExtras(message: Wire, origin: Origin): SpanExtras {
  const links = wire.children(message, 'links').map((link) => ({
    traceId: wire.id(link, 'traceId', 16) ?? '',
    spanId: wire.id(link, 'spanId', 8) ?? '',
    attributes: wire.attributes(link),
  }))
  return {
    otelKind: wire.enumeration(message, 'kind', OTEL_KINDS) || undefined,
    flags: wire.count(message, 'flags'),
    traceState: wire.text(message, 'traceState') || undefined,
    links: links.length > 0 ? links : undefined,
    scopeVersion: origin.extras.scopeVersion,
    scopeAttributes: origin.extras.scopeAttributes,
    droppedAttributes: wire.count(message, 'droppedAttributesCount'),
    droppedEvents: wire.count(message, 'droppedEventsCount'),
    droppedLinks: wire.count(message, 'droppedLinksCount'),
  }
}
