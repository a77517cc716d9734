import { groupBy } from '../../store/group.ts'
import type { SpanFacts } from '../conventions/convention.ts'
import { nameAfter, type SpanNode, type SpanTree } from './tree.ts'

// Which spans are calls. Two layers of instrumentation may each write a span for one call, one inside the other.

/** One node for each model call, in order of time. It holds the facts of all the spans that told of the call. */
export function modelCallNodes({ downward }: SpanTree): SpanNode[] {
  const isCall = (node: SpanNode): boolean => node.kind === 'model' || node.kind === 'embedding'
  const enclosing = new Map<SpanNode, SpanNode>()
  for (const node of downward) {
    // What runs inside a tool or a sub-agent is another call, even if the tool's span hangs under a model's.
    const { parent } = node
    if (!parent || parent.kind === 'tool' || parent.kind === 'agent') continue
    const outer = isCall(parent) ? parent : enclosing.get(parent)
    if (outer) enclosing.set(node, outer)
  }
  const all = downward.filter(isCall)
  const inside = groupBy(all, (node) => (enclosing.get(node)?.kind === node.kind ? enclosing.get(node) : undefined))

  const callsWithin = new Map<SpanNode, SpanNode[]>()
  for (const node of all.toReversed()) {
    const calls = (inside.get(node) ?? []).flatMap((inner) => callsWithin.get(inner) ?? [])
    const last = calls.at(-1)
    // The inner span is nearer to the provider and has the better counts; the outer one often has the messages.
    if (last && calls.filter((call) => call.facts.error === undefined).length <= 1) {
      const { input, output } = node.facts
      calls[calls.length - 1] = { ...last, facts: { ...node.facts, ...last.facts, ...definedOnly({ input, output }) } }
    }
    callsWithin.set(node, last ? calls : [node])
  }
  return (inside.get(undefined) ?? []).flatMap((node) => callsWithin.get(node) ?? []).sort((a, b) => a.order - b.order)
}

function definedOnly(facts: SpanFacts): SpanFacts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined))
}

export function toolNameOf(node: SpanNode): string {
  return node.facts.tool ?? nameAfter('execute_tool ', node)
}

/** One node for each tool call that has a span, in order of time. */
export function toolCallNodes({ downward }: SpanTree): SpanNode[] {
  const tools = downward.filter((node) => node.kind === 'tool')
  const owned = groupBy(
    downward.filter((node) => node.kind === 'tool' || node.kind === 'model'),
    (node) => node.owner,
  )
  const calls = new Map(tools.map((node) => [node, node]))
  for (const node of tools.toReversed()) {
    const [only, ...others] = owned.get(node) ?? []
    const inner = only && others.length === 0 ? calls.get(only) : undefined
    if (!only || !inner || toolNameOf(inner) !== toolNameOf(node)) continue
    calls.set(node, { ...node, facts: { ...inner.facts, ...node.facts } })
    calls.delete(only)
  }
  return [...calls.values()].sort((a, b) => a.order - b.order)
}

/**
 * Spans that report tokens which no model call accounts for. Agent spans repeat their children's tokens as a sum,
 * as the last step's or as a running total, so theirs count only when nothing below them has any.
 */
export function otherSpenders({ downward }: SpanTree, modelCalls: SpanNode[]): SpanNode[] {
  const covered = new Set<SpanNode>()
  // While a turn's middle spans are missing, any orphan may belong below any of them.
  if (modelCalls.some((call) => call.facts.usage && call.top !== downward[0])) return []
  const spenders: SpanNode[] = []
  const inCalls = new Set<SpanNode>()
  for (const node of downward) {
    if (node.kind === 'model' || node.kind === 'embedding' || (node.parent && inCalls.has(node.parent)))
      inCalls.add(node)
  }
  for (const node of downward.toReversed()) {
    if (node.facts.usage && !covered.has(node) && !inCalls.has(node)) spenders.push(node)
    if (node.parent && (node.facts.usage || covered.has(node))) covered.add(node.parent)
  }
  return spenders
}
