import type { SpanOutline } from '../data/types.ts'
import type { Story } from '../trace/story.ts'

export interface SpanRow {
  span: SpanOutline
  level: number
  /** From 1, among its siblings. */
  position: number
  siblings: number
  children: number
}

/** Each span after its parent, leaving out what is below the closed ones. */
export function spanRowsOf({ children }: Story, closed: Set<string>): SpanRow[] {
  const below = (parent: string | null, level: number): SpanRow[] =>
    (children.get(parent) ?? [])
      .map((span, index, all) => ({
        span,
        level,
        position: index + 1,
        siblings: all.length,
        children: children.get(span.spanId)?.length ?? 0,
      }))
      .reverse()
  const rows: SpanRow[] = []
  const stack = below(null, 1)
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row)
    if (!closed.has(row.span.spanId)) for (const child of below(row.span.spanId, row.level + 1)) stack.push(child)
  }
  return rows
}

export function ancestorsOf({ places }: Story, span: SpanOutline): string[] {
  const ancestors: string[] = []
  for (let id = span.parentSpanId; id; id = places.get(id)?.span.parentSpanId ?? null) ancestors.push(id)
  return ancestors
}
