import type { Json } from '../store/json.ts'
import type { Span } from '../store/span.ts'
import { OtlpRefusal } from './otlp/reply.ts'

/** docs/operations.md states these. */
export const LIMITS = {
  /** In one request, before it is decoded: a few bytes can stand for an object that takes hundreds. */
  request: { spans: 200_000, attributes: 1_000_000, values: 2_000_000 },
  /** Each span is stored with its resource and scope, which a request holds only once. */
  repeatedBytes: 128 * 2 ** 20,
  /** Of attributes, of events and of links. */
  perSpan: 50_000,
  /** Spans and log records, since a turn is derived in memory, whole. */
  perTrace: { spans: 100_000, characters: 256_000_000 },
}

export const SMALLER_BATCHES = 'Send smaller batches: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.'
const NEW_TRACE = 'begin a new trace for each turn'

const figure = (count: number): string => count.toLocaleString('en-US')

export function tooMany(what: string, limit: number): OtlpRefusal {
  return new OtlpRefusal(413, `The request has over ${figure(limit)} ${what}. ${SMALLER_BATCHES}`)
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
      throw new OtlpRefusal(413, `The resource and scope, counted for each span, are over ${limit}. ${SMALLER_BATCHES}`)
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

function sizeOf(value: Json): number {
  if (typeof value === 'string') return value.length
  if (typeof value !== 'object' || value === null) return 8
  let size = 0
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item)
  else for (const key in value) size += key.length + sizeOf(value[key] as Json)
  return size
}

/** A list of ids and sizes in turn costs next to nothing. Copies are only told apart in a trace that reaches a limit. */
type Tally = { size: number; spans: number[] | Map<number, number> }

/** Says why a span may not be stored, if it may not. It counts each trace's spans across requests, a resent one once. */
export function createSpanCheck(most = LIMITS.perTrace): (span: Span) => string | undefined {
  let traces = new Map<string, Tally>()
  let earlier: typeof traces = new Map()
  let counted = 0

  function tallyOf(traceId: string): Tally {
    if (++counted % REMEMBERED_SPANS === 0) [earlier, traces] = [traces, new Map()]
    const held = traces.get(traceId)
    if (held) return held
    const tally = earlier.get(traceId) ?? { size: 0, spans: [] }
    traces.set(traceId, tally)
    return tally
  }

  function withoutCopies(tally: Tally): Map<number, number> {
    if (!Array.isArray(tally.spans)) return tally.spans
    const sizes = new Map<number, number>()
    for (let at = 0; at < tally.spans.length; at += 2)
      sizes.set(tally.spans[at] as number, tally.spans[at + 1] as number)
    tally.spans = sizes
    tally.size = [...sizes.values()].reduce((sum, size) => sum + size, 0)
    return sizes
  }

  function lackOfRoom({ traceId, spanId, attributes, events, log }: Span): string | undefined {
    const tally = tallyOf(traceId)
    const id = Number.parseInt(spanId.slice(0, 8), 16) * 1_048_573 + Number.parseInt(spanId.slice(8), 16)
    let size = sizeOf(attributes) + sizeOf(log?.body ?? '')
    for (const event of events) size += sizeOf(event.attributes)
    if (Array.isArray(tally.spans) && tally.spans.length < most.spans * 2 && tally.size + size <= most.characters) {
      tally.spans.push(id, size)
      tally.size += size
      return undefined
    }
    const sizes = withoutCopies(tally)
    const total = tally.size + size - (sizes.get(id) ?? 0)
    if (!sizes.has(id) && sizes.size >= most.spans)
      return `its trace has ${figure(most.spans)} spans and log records already; ${NEW_TRACE}`
    if (total > most.characters) return `its trace would have over ${figure(most.characters)} characters; ${NEW_TRACE}`
    sizes.set(id, size)
    tally.size = total
    return undefined
  }

  return (span) => excessIn(span) ?? lackOfRoom(span)
}
