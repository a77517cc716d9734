import { stableId } from '../../store/ids.ts'
import type { LogFields, Span } from '../../store/span.ts'
import { textAt } from '../conventions/attributes.ts'
import { partInTurn, projectOf } from '../conventions/index.ts'
import type { Layout, Origin } from './origin.ts'
import * as wire from './values.ts'

const SEVERITIES = ['trace', 'debug', 'info', 'warn', 'error', 'fatal']
const SEVERITY_NAMES = ['unspecified', ...SEVERITIES.flatMap((name) => ['', 2, 3, 4].map((step) => name + step))]

/** Records that belong to no trace and tell of no turn are kept together, for this long a stretch each. */
const STRETCH_NS = 10_000_000_000n

/** How an export tells equal records apart, which may not fit in one request. It is not kept as an attribute. */
export const REPEAT_KEY = 'tracehound.repeat'

/** For one request. */
export function logLayout(project: string | undefined): Layout {
  const seen = new Map<string, number>()
  function countOf(key: string): number {
    const count = seen.get(key) ?? 0
    seen.set(key, count + 1)
    return count
  }
  return {
    levels: ['resourceLogs', 'scopeLogs', 'logRecords'],
    describe: () => 'a log record',
    read(message, origin) {
      const record = readLog(message, origin)
      const stated = Number(record.attributes[REPEAT_KEY])
      delete record.attributes[REPEAT_KEY]
      // A record has no id, so its content is one: a resend gives the same. Equal ones in one request are repeats.
      const content = stableId(JSON.stringify({ ...record, startNs: undefined, endNs: undefined }))
      record.project = project ?? origin.project ?? projectOf(record)
      const repeat = Number.isSafeInteger(stated) && stated > 0 ? stated : countOf(content + record.project)
      if (repeat > 0) record.log.repeat = repeat
      record.spanId = repeat === 0 ? content : stableId(content, repeat)
      record.traceId ||= madeUpTraceId(record)
      return record
    },
  }
}

function readLog(message: wire.Wire, { resource, scope, extras }: Origin): Span & { log: LogFields } {
  const traceId = wire.id(message, 'traceId', 16)
  const attributes = wire.attributes(message)
  const eventName = wire.text(message, 'eventName')
  const [timeNs, observedNs] = [
    wire.nanoseconds(message, 'timeUnixNano'),
    wire.nanoseconds(message, 'observedTimeUnixNano'),
  ]
  return {
    project: '',
    traceId: traceId ?? '',
    spanId: '',
    parentSpanId: traceId && wire.id(message, 'spanId', 8),
    // The attribute goes first, since some SDKs put a place in the source code in the field.
    name: textAt(attributes, 'event.name') ?? eventName,
    kind: 'other',
    startNs: timeNs || observedNs,
    endNs: timeNs || observedNs,
    status: 'unset',
    statusMessage: null,
    attributes,
    events: [],
    resource,
    scope,
    extras: {
      flags: wire.count(message, 'flags'),
      ...extras,
      droppedAttributes: wire.count(message, 'droppedAttributesCount'),
    },
    log: {
      body: wire.anyValue(wire.child(message, 'body')),
      eventName,
      severityNumber: wire.enumeration(message, 'severityNumber', SEVERITY_NAMES),
      severityText: wire.text(message, 'severityText'),
      timeNs: String(timeNs),
      observedNs: String(observedNs),
      isTraced: traceId !== null,
    },
  }
}

/** One that tells of a turn is a trace to itself, so that it can join whichever turn it belongs to. */
function madeUpTraceId(record: Span): string {
  const seed = partInTurn(record) ? record.spanId : stableId(record.project, String(record.startNs / STRETCH_NS))
  return seed + stableId(seed)
}
