import type { SpanOutline } from '../data/types.ts'

export interface SpanRow {
  span: SpanOutline
  depth: number
}

/** Each span once, after its parent. A span whose parent is missing, and one span of each cycle, go on top. */
export function flattenSpans(spans: SpanOutline[]): SpanRow[] {
  const byId = new Map(spans.map((span) => [`${span.traceId} ${span.spanId}`, span]))
  const parentOf = (span: SpanOutline): SpanOutline | undefined => byId.get(`${span.traceId} ${span.parentSpanId}`)
  const children = new Map<SpanOutline | undefined, SpanOutline[]>()
  for (const span of spans) {
    const siblings = children.get(parentOf(span)) ?? []
    children.set(parentOf(span), siblings)
    siblings.push(span)
  }

  const rows: SpanRow[] = []
  const placed = new Set<SpanOutline>()
  const place = (top: SpanOutline): void => {
    const stack = [{ span: top, depth: 0 }]
    for (let row = stack.pop(); row; row = stack.pop()) {
      if (placed.has(row.span)) continue
      placed.add(row.span)
      rows.push(row)
      for (const span of children.get(row.span)?.toReversed() ?? []) stack.push({ span, depth: row.depth + 1 })
    }
  }

  for (const span of children.get(undefined) ?? []) place(span)
  for (const span of spans) if (!placed.has(span)) place(cycleAbove(span, parentOf))
  return rows
}

function cycleAbove(start: SpanOutline, parentOf: (span: SpanOutline) => SpanOutline | undefined): SpanOutline {
  const climbed = new Set<SpanOutline>()
  let span = start
  while (!climbed.has(span)) {
    climbed.add(span)
    span = parentOf(span) ?? span
  }
  return span
}
