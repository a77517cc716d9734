import { groupBy } from '../../store/group.ts'
import { type Span, timingOf } from '../../store/span.ts'
import type { ChangedTurn } from '../../store/telemetry.ts'
import { type ModelCall, sumKnown, type Turn, totalCost, type Usage } from '../../store/turn.ts'
import { dialectOf } from '../conventions/index.ts'
import { readToolDefinitions } from '../conventions/tools.ts'
import type { Pricer } from '../prices.ts'
import { modelCallNodes, otherSpenders } from './calls.ts'
import { assembleConversation, type ScopeOf } from './conversation.ts'
import { summariseError } from './failure.ts'
import { traitsOf } from './traits.ts'
import { readTranscript } from './transcript.ts'
import { buildTree, isRoot, type SpanNode, type SpanTree } from './tree.ts'

type Spending = Usage & { costUsd: number | null }

/** From the spans of a turn to what happened in it. Pure: the order of the spans makes no difference. */
export function assembleTurn({ spans, quiet }: ChangedTurn, price: Pricer): Turn {
  const tree = buildTree(spans)
  const [top] = tree.downward
  const hasRoot = isRoot(top)
  const closed = hasRoot || quiet
  // Until a turn closes, calls under different missing parents may belong to different sub-agents.
  const scopeOf: ScopeOf = (node) => node.owner?.span.spanId ?? (closed ? '' : (node.top.span.parentSpanId ?? ''))

  const modelNodes = modelCallNodes(tree)
  const chats = modelNodes.filter((node) => node.kind === 'model')
  const transcript = readTranscript(chats)
  const modelCalls = modelNodes.map((node) => ({
    ...toModelCall(node, price),
    scope: scopeOf(node),
    resumed: transcript.resumed.has(node),
  }))
  const spent = [...modelCalls, ...otherSpenders(tree, modelNodes).map((node) => spendingOf(node, price))]
  const total = (count: keyof Usage): number | null => sumKnown(spent.map((item) => item[count]))
  const firstFact = (name: 'sessionId' | 'userId'): string | undefined =>
    tree.downward.find((node) => node.facts[name])?.facts[name]

  const conversation = assembleConversation(tree, chats, transcript, scopeOf)
  const userId = firstFact('userId') ?? null
  const firstCall = tree.nodes.find(({ kind }) => kind === 'model' || kind === 'tool') ?? top

  return {
    project: top.span.project,
    turnId: top.span.traceId,
    sessionId: firstFact('sessionId') ?? top.span.traceId,
    userId,
    name: top.span.name,
    agent: (tree.downward.find((node) => node.facts.agent) ?? tree.downward.find((node) => node.agent))?.agent ?? null,
    isAgent: tree.nodes.some(({ kind }) => kind === 'agent' || kind === 'model' || kind === 'tool'),
    topSpanId: top.span.spanId,
    hasRoot,
    error: top.facts.error === undefined ? null : summariseError(top.facts.error),
    cutShort: top.facts.cutShort ?? null,
    closed,
    ...timingOf(envelopeOf(spans)),
    spanCount: spans.length,
    inputTokens: total('inputTokens'),
    cachedInputTokens: total('cachedInputTokens'),
    cacheWriteTokens: total('cacheWriteTokens'),
    outputTokens: total('outputTokens'),
    costUsd: totalCost(spent),
    spans: tree.nodes.map(({ span, kind, startTime, durationMs, parent }) => ({
      traceId: span.traceId,
      spanId: span.spanId,
      parentSpanId: parent ? span.parentSpanId : null,
      name: span.name,
      status: span.status,
      kind,
      startTime,
      durationMs,
    })),
    modelCalls,
    ...conversation,
    ...traitsOf(tree, { ...conversation, modelCalls, userId }),
    offeredTools: offeredTools(tree),
    dialect: dialectOf(firstCall.span),
    droppedAttributes: spans.some((span) => span.extras.droppedAttributes),
  }
}

function offeredTools({ nodes }: SpanTree): Turn['offeredTools'] {
  const sent = new Set(nodes.flatMap((node) => node.facts.toolDefinitions ?? []))
  const definitions = groupBy([...sent].flatMap(readToolDefinitions), (definition) => definition.name)
  return new Map([...definitions].map(([name, same]) => [name, same.flatMap(({ schema }) => schema ?? [])]))
}

/** From the first start to the last end, since children can outlive their root. */
function envelopeOf(spans: Span[]): Pick<Span, 'startNs' | 'endNs'> {
  let [startNs, endNs] = [0n, 0n]
  for (const span of spans) {
    const start = span.startNs || span.endNs
    if (start > 0n && (startNs === 0n || start < startNs)) startNs = start
    if (span.endNs >= span.startNs && span.endNs > endNs) endNs = span.endNs
  }
  return { startNs, endNs }
}

const NO_USAGE: Usage = { inputTokens: null, cachedInputTokens: null, cacheWriteTokens: null, outputTokens: null }

function spendingOf({ facts, startTime }: SpanNode, price: Pricer): Spending {
  const usage = facts.usage ?? NO_USAGE
  const models = [facts.responseModel, facts.requestModel].filter((model) => model !== undefined)
  return {
    ...usage,
    costUsd: price({ models, provider: facts.provider, time: startTime, usage, reportedUsd: facts.costUsd }),
  }
}

function toModelCall(node: SpanNode, price: Pricer): Omit<ModelCall, 'scope' | 'resumed'> {
  const { facts, span } = node
  const askedForTools = facts.output?.some((part) => part.type === 'call')
  return {
    callId: span.spanId,
    spanId: span.spanId,
    agent: node.agent,
    kind: node.kind === 'embedding' ? 'embedding' : 'model',
    model: facts.responseModel ?? facts.requestModel ?? null,
    provider: facts.provider ?? null,
    startTime: node.startTime,
    durationMs: node.durationMs,
    ...spendingOf(node, price),
    failed: facts.error !== undefined,
    error: facts.error ? summariseError(facts.error) : null,
    // Some senders say "stop" of a reply that asks for tools.
    finishReason: askedForTools && facts.finishReason !== 'length' ? 'tools' : (facts.finishReason ?? null),
  }
}
