import type { Span } from '../store/span.ts'
import { Refusal } from './otlp/reply.ts'

/** docs/sending.md states these. */
export const LIMITS = {
  /** In one request, before it is decoded: a few bytes can stand for an object that takes hundreds. */
  request: { spans: 200_000, attributes: 1_000_000, values: 4_000_000 },
  /** Each span is stored with its resource and scope, which a request holds only once. */
  repeatedBytes: 128 * 2 ** 20,
  /** Of attributes, of events and of links. */
  perSpan: 50_000,
  /** Spans and log records, since a turn is derived in memory, whole. */
  perTrace: 100_000,
}

export const SMALLER_BATCHES = 'Send smaller batches: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.'

const figure = (count: number): string => count.toLocaleString('en-US')

export function tooMany(what: string, limit: number): Refusal {
  return new Refusal(413, `The request has over ${figure(limit)} ${what}. ${SMALLER_BATCHES}`)
}

export function describeSpan({ log, name, traceId }: Span): string {
  return `${log ? 'log record' : 'span'} ${JSON.stringify(name.slice(0, 80))} of trace ${traceId}`
}

export function refuseRepetition(spans: Span[]): void {
  let [total, size] = [0, 0]
  let last: Span | undefined
  for (const span of spans) {
    const { resource, scope, extras } = span
    const isAsLast =
      resource === last?.resource &&
      scope === last.scope &&
      extras.scopeAttributes === last.extras.scopeAttributes &&
      extras.scopeVersion === last.extras.scopeVersion
    if (!isAsLast) size = JSON.stringify([resource, scope, extras.scopeAttributes, extras.scopeVersion]).length
    last = span
    total += size
    if (total > LIMITS.repeatedBytes) {
      const limit = `${LIMITS.repeatedBytes / 2 ** 20} MiB`
      throw new Refusal(413, `The resource and scope, counted for each span, are over ${limit}. ${SMALLER_BATCHES}`)
    }
  }
}

function excessIn({ attributes, events, extras }: Span): string | undefined {
  const over = (what: string, variable: string): string =>
    `it has over ${figure(LIMITS.perSpan)} ${what}; set OTEL_SPAN_${variable}_COUNT_LIMIT to that or less`
  if (Object.keys(attributes).length > LIMITS.perSpan) return over('attributes', 'ATTRIBUTE')
  if (events.length > LIMITS.perSpan) return over('events', 'EVENT')
  if ((extras.links?.length ?? 0) > LIMITS.perSpan) return over('links', 'LINK')
  return undefined
}

/** A trace is forgotten once between one and two times this many spans have come without one of its own. */
const REMEMBERED_SPANS = 200_000

/** Says why a span may not be stored, if it may not. It counts each trace's spans across requests, a resent one once. */
export function createSpanCheck(perTrace = LIMITS.perTrace): (span: Span) => string | undefined {
  // A list of numbers costs next to nothing. Copies are only told apart in the rare trace that reaches the limit.
  let traces = new Map<string, number[] | Set<number>>()
  let earlier: typeof traces = new Map()
  let counted = 0

  function hasRoom({ traceId, spanId }: Span): boolean {
    if (++counted % REMEMBERED_SPANS === 0) [earlier, traces] = [traces, new Map()]
    const held = traces.get(traceId)
    let ids = held ?? earlier.get(traceId) ?? []
    if (Array.isArray(ids) && ids.length >= perTrace) ids = new Set(ids)
    if (ids !== held) traces.set(traceId, ids)
    const id = Number.parseInt(spanId.slice(0, 8), 16) * 1_048_573 + Number.parseInt(spanId.slice(8), 16)
    if (Array.isArray(ids)) return ids.push(id) > 0
    if (ids.size < perTrace) ids.add(id)
    return ids.has(id)
  }

  const tooLong = `its trace has ${figure(perTrace)} spans and log records already; begin a new trace for each turn`
  return (span) => excessIn(span) ?? (hasRoom(span) ? undefined : tooLong)
}
