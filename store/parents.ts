import type { Span } from './span.ts'

interface Linked<Node> {
  span: Pick<Span, 'spanId' | 'parentSpanId'>
  parent: Node | undefined
  /** Its place among the spans, by start time. */
  order: number
}

/** Sets each node's parent. A span whose parent is missing has none, and neither has the earliest span of a cycle. */
export function linkParents<Node extends Linked<Node>>(nodes: Node[]): void {
  const byId = new Map(nodes.map((node) => [node.span.spanId, node]))
  for (const node of nodes) node.parent = byId.get(node.span.parentSpanId ?? '')

  const reachedFrom = new Map<Node, Node>()
  for (const start of nodes) {
    let node: Node | undefined = start
    for (; node && !reachedFrom.has(node); node = node.parent) reachedFrom.set(node, start)
    if (!node || reachedFrom.get(node) !== start) continue
    let earliest = node
    for (let member = node.parent; member && member !== node; member = member.parent) {
      if (member.order < earliest.order) earliest = member
    }
    earliest.parent = undefined
  }
}

/** Spans in order of time, made a forest: each parent that is named is among them. */
export function asForest<Item extends Linked<unknown>['span']>(spans: Item[]): Item[] {
  type Node = Linked<Node> & { span: Item }
  const nodes = spans.map((span, order): Node => ({ span, order, parent: undefined }))
  linkParents(nodes)
  return nodes.map(({ span, parent }) => (parent ? span : { ...span, parentSpanId: null }))
}
