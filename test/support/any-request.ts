import fc from 'fast-check'

// Any OTLP request, in the shape of its JSON.

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 6 }),
  fc.constantFrom('', '\ud800', '\0', '\n', '12', 'NaN'),
)
const key = fc.oneof(
  text,
  fc.constantFrom('__proto__', 'service.name', 'openinference.project.name', 'event.name', 'tracehound.project'),
)
const hex = (bytes) =>
  fc.uint8Array({ minLength: bytes, maxLength: bytes }).map((id) => Buffer.from(id).toString('hex'))
const nanos = fc.bigInt(0n, 2n ** 64n - 1n).map(String)
const count = fc.nat(2 ** 32 - 1)
const some = (item) => fc.array(item, { maxLength: 3 })
const partly = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys })

const { value, attributes } = fc.letrec((tie) => ({
  attributes: some(fc.record({ key, value: tie('value') })),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.record({ stringValue: text }),
    fc.constant({}),
    fc.record({ boolValue: fc.boolean() }),
    fc.record({ intValue: fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String)) }),
    fc.record({ doubleValue: fc.oneof(fc.double(), fc.constantFrom(3, 2 ** 53, 1e17, 1e21, 'NaN', '-Infinity')) }),
    fc.record({ bytesValue: fc.uint8Array({ maxLength: 5 }) }),
    fc.record({ arrayValue: fc.record({ values: some(tie('value')) }) }),
    fc.record({ kvlistValue: fc.record({ values: tie('attributes') }) }),
  ),
}))
const ids = { traceId: hex(16), spanId: hex(8) }
const shared = { ...ids, attributes, droppedAttributesCount: count, flags: count }
const anySpan = partly(
  {
    ...shared,
    parentSpanId: hex(8),
    name: text,
    traceState: text,
    kind: fc.nat(5),
    startTimeUnixNano: nanos,
    endTimeUnixNano: nanos,
    status: partly({ code: fc.nat(2), message: text }),
    events: some(partly({ timeUnixNano: nanos, name: text, attributes })),
    links: some(partly({ ...ids, attributes })),
    droppedEventsCount: count,
    droppedLinksCount: count,
  },
  ['traceId', 'spanId'],
)
const anyLog = partly({
  ...shared,
  timeUnixNano: nanos,
  observedTimeUnixNano: nanos,
  severityNumber: fc.nat(24),
  severityText: text,
  eventName: text,
  body: value,
})
const groups = (scopes, items, list) => {
  const scoped = fc.record({ scope: partly({ name: text, version: text, attributes }), [items]: list })
  return some(fc.record({ resource: partly({ attributes }), [scopes]: some(scoped) }))
}
const withRepeats = some(anyLog).map((logs) => [...logs, ...logs.slice(1), ...logs.slice(2)])
export const anyRequest = fc.record({
  resourceSpans: groups('scopeSpans', 'spans', some(anySpan)),
  resourceLogs: groups('scopeLogs', 'logRecords', withRepeats),
})
