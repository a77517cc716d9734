import { linkParents } from '../../store/parents.ts'
import { CLOCK_SLACK_MS, type Span, type Timed, timingOf } from '../../store/span.ts'
import { type Reading, readRecords } from './readings.ts'

export interface SpanNode extends Reading, Timed {
  parent: SpanNode | undefined
  children: SpanNode[]
  /** Its place among all the turn's spans, by start time. */
  order: number
  /** The nearest agent or tool above it: on whose behalf it ran. */
  owner: SpanNode | undefined
  /** The ancestor, or itself, that has no parent here. */
  top: SpanNode
  agent: string | null
}

export interface SpanTree {
  /** By start time. */
  nodes: SpanNode[]
  /** Parents before their children, the shallowest first. It starts with the span that names the turn. */
  downward: [SpanNode, ...SpanNode[]]
  isRetold: boolean
}

/** Gives the same tree for any order of the spans. Nothing here recurses, since a trace can be of any depth. */
export function buildTree(spans: [Span, ...Span[]]): SpanTree {
  const { readings, isRetold } = readRecords(spans)
  const shown = withoutMarkers(readings).map(titled)
  const isChanged = shown.length < readings.length || readings.some(({ facts }) => facts.title)
  const sorted = shown.sort(byTime).map(toNode)
  linkParents(sorted)
  const nodes = parentsFirst(sorted)
  for (const node of nodes) node.parent?.children.push(node)

  const tops = nodes.filter((node) => !node.parent)
  const downward = [...tops.filter(isRoot), ...tops.filter((node) => !isRoot(node))]
  for (const node of downward) {
    const { parent } = node
    if (parent) {
      node.top = parent.top
      node.owner = parent.kind === 'agent' || parent.kind === 'tool' ? parent : parent.owner
    }
    node.agent =
      node.facts.agent ?? (node.kind === 'agent' ? nameAfter('invoke_agent ', node) : (parent?.agent ?? null))
    for (const child of node.children) downward.push(child)
  }
  return { nodes, downward: downward as SpanTree['downward'], isRetold: isRetold || isChanged }
}

/** A trace of nothing else keeps them, to have something to show. */
function withoutMarkers(readings: Reading[]): Reading[] {
  const kept = readings.filter(({ facts }) => !facts.isMarker)
  return kept.length > 0 ? kept : readings
}

function titled(reading: Reading): Reading {
  const { span, facts } = reading
  return facts.title ? { ...reading, span: { ...span, name: facts.title } } : reading
}

export function isRoot(node: SpanNode): boolean {
  return node.span.parentSpanId === null
}

/** Spans that lack the attribute still have the name in theirs, after the operation. */
export function nameAfter(operation: string, { span }: SpanNode): string {
  return span.name.startsWith(operation) ? span.name.slice(operation.length) : span.name
}

function byTime({ span: a }: Reading, { span: b }: Reading): number {
  return (
    Number((a.startNs || a.endNs) - (b.startNs || b.endNs)) ||
    Number(a.endNs - b.endNs) ||
    (a.spanId < b.spanId ? -1 : 1)
  )
}

/** A span that began in the same moment as its parent goes after it, though it ends sooner. */
function parentsFirst(sorted: SpanNode[]): SpanNode[] {
  const placed = new Set<SpanNode>()
  for (const node of sorted) {
    const line: SpanNode[] = []
    const isDue = (above: SpanNode): boolean => !placed.has(above) && above.startTime <= node.startTime + CLOCK_SLACK_MS
    for (let above: SpanNode | undefined = node; above && isDue(above); above = above.parent) line.push(above)
    for (const member of line.reverse()) {
      member.order = placed.size
      placed.add(member)
    }
  }
  return [...placed]
}

function toNode({ span, kind, facts }: Reading, order: number): SpanNode {
  const { startTime, durationMs } = timingOf(span)
  const [parent, owner, top, agent] = [undefined, undefined, undefined as never, null]
  const node: SpanNode = { span, kind, facts, order, startTime, durationMs, parent, owner, top, agent, children: [] }
  node.top = node
  return node
}
