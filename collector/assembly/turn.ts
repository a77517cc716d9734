import { groupBy } from '../../store/group.ts'
import { timingOf } from '../../store/span.ts'
import type { ChangedTurn } from '../../store/telemetry.ts'
import { type ModelCall, sumKnown, type Turn, totalCost, type Usage } from '../../store/turn.ts'
import { dialectOf, partInTurn } from '../conventions/index.ts'
import { readToolDefinitions } from '../conventions/tools.ts'
import type { Pricer } from '../prices.ts'
import { modelCallNodes, otherSpenders } from './calls.ts'
import { assembleConversation, type ScopeOf } from './conversation.ts'
import { summariseError } from './failure.ts'
import { type IdentityKeys, identityOf, NO_IDENTITY_KEYS } from './identity.ts'
import { extentOf } from './readings.ts'
import { traitsOf } from './traits.ts'
import { readTranscript } from './transcript.ts'
import { buildTree, isRoot, type SpanNode, type SpanTree } from './tree.ts'

type Spending = Usage & { costUsd: number | null }

/** No retry mends these. */
const REFUSAL = /^40[034]\b/

/** From the spans of a turn to what happened in it. Pure: the order of the spans makes no difference. */
export function assembleTurn(
  { spans, quiet, circle }: ChangedTurn,
  price: Pricer,
  own: IdentityKeys = NO_IDENTITY_KEYS,
): Turn {
  const tree = buildTree(spans)
  const [top] = tree.downward
  const hasRoot = isRoot(top)
  const modelNodes = modelCallNodes(tree)
  const chats = modelNodes.filter((node) => node.kind === 'model')
  const last = chats.findLast(({ facts, owner }) => !facts.isAside && (!top.span.log || owner === top))
  const closed = quiet || (hasRoot && hasEnded(top, last))
  // Until a turn closes, calls under different missing parents may belong to different sub-agents.
  const scopeOf: ScopeOf = (node) => node.owner?.span.spanId ?? (closed ? '' : (node.top.span.parentSpanId ?? ''))

  const transcript = readTranscript(chats)
  const refusals = tree.nodes.filter(({ kind, facts }) => kind === 'tool' && facts.cutShort === 'cancelled')
  const afterRefusal = new Set(refusals.map(({ order }) => chats.find((node) => node.order > order)))
  const modelCalls = modelNodes.map((node) =>
    toModelCall(node, price, scopeOf(node), transcript.resumed.has(node) || afterRefusal.has(node)),
  )
  const spent = [...modelCalls, ...otherSpenders(tree, modelNodes).map((node) => spendingOf(node, price))]
  const total = (count: keyof Usage): number | null => sumKnown(spent.map((item) => item[count]))
  const { sessionId, userId = null } = identityOf(tree, own)
  const turnId = spans[0].traceId

  const { input, output, messages, toolCalls, unrunCalls } = assembleConversation(tree, chats, transcript, scopeOf)
  // The users of coding agents often stop them between two steps, and nothing is logged of that.
  const mayBeInterrupted = last && finishReasonOf(last) === 'tools' && tree.isRetold && spans.some(partInTurn)
  const { traits, promptId } = traitsOf(tree, { messages, toolCalls, modelCalls, userId })
  const { startTime, durationMs } = timingOf(extentOf(tree.nodes))
  const firstCall = tree.nodes.find(({ kind }) => kind === 'model' || kind === 'tool') ?? top

  // Field by field, here and in the calls: a spread in a literal costs several times as much.
  return {
    project: top.span.project,
    turnId,
    sessionId: sessionId ?? circle ?? turnId,
    userId,
    name: top.span.name,
    agent: (tree.downward.find((node) => node.facts.agent) ?? tree.downward.find((node) => node.agent))?.agent ?? null,
    isAgent: tree.nodes.some(
      ({ kind, facts }) => kind === 'agent' || (kind === 'model' && !facts.isAside) || kind === 'tool',
    ),
    topSpanId: top.span.spanId,
    hasRoot,
    isRetold: tree.isRetold,
    error: top.facts.error === undefined ? null : summariseError(top.facts.error),
    cutShort: top.facts.cutShort ?? null,
    closed,
    startTime,
    durationMs,
    spanCount: spans.filter(({ log }) => !log).length,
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
    input,
    output: mayBeInterrupted ? output || null : output,
    messages,
    toolCalls,
    unrunCalls,
    traits,
    promptId,
    offeredTools: offeredTools(tree),
    // As sent, since a call may have been given another name.
    dialect: dialectOf(spans.find(({ spanId }) => spanId === firstCall.span.spanId) ?? firstCall.span),
    droppedAttributes: spans.some((span) => span.extras.droppedAttributes),
  }
}

/** A root that is only the turn's prompt or its first model call does not say that the turn is over. The last call does. */
function hasEnded(root: SpanNode, last: SpanNode | undefined): boolean {
  const reason = last && finishReasonOf(last)
  if (root.span.log) {
    const { finishReason, cutShort, error } = root.facts
    const isRefused = REFUSAL.test(last?.facts.error ?? '')
    return isRefused || (finishReason ?? cutShort ?? error) !== undefined || (Boolean(reason) && reason !== 'tools')
  }
  return root.kind !== 'model' || reason !== 'tools'
}

/** Some senders say "stop" of a reply that asks for tools. */
function finishReasonOf({ facts }: SpanNode): ModelCall['finishReason'] {
  const askedForTools = facts.output?.some((part) => part.type === 'call')
  return askedForTools && facts.finishReason !== 'length' ? 'tools' : (facts.finishReason ?? null)
}

function offeredTools({ nodes }: SpanTree): Turn['offeredTools'] {
  const sent = new Set(nodes.flatMap((node) => node.facts.toolDefinitions ?? []))
  const definitions = groupBy([...sent].flatMap(readToolDefinitions), (definition) => definition.name)
  return new Map([...definitions].map(([name, same]) => [name, same.flatMap(({ schema }) => schema ?? [])]))
}

const NO_USAGE: Usage = { inputTokens: null, cachedInputTokens: null, cacheWriteTokens: null, outputTokens: null }

function spendingOf({ facts, startTime }: SpanNode, price: Pricer): Spending {
  const usage = facts.usage ?? NO_USAGE
  const models = [facts.responseModel, facts.requestModel].filter((model) => model !== undefined)
  const { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens } = usage
  const costUsd = price({ models, provider: facts.provider, time: startTime, usage, reportedUsd: facts.costUsd })
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens, costUsd }
}

function toModelCall(node: SpanNode, price: Pricer, scope: string, resumed: boolean): ModelCall {
  const { facts, span } = node
  const spent = spendingOf(node, price)
  return {
    callId: span.spanId,
    spanId: span.spanId,
    agent: node.agent,
    kind: node.kind === 'embedding' ? 'embedding' : 'model',
    model: facts.responseModel ?? facts.requestModel ?? null,
    provider: facts.provider ?? null,
    startTime: node.startTime,
    durationMs: node.durationMs,
    inputTokens: spent.inputTokens,
    cachedInputTokens: spent.cachedInputTokens,
    cacheWriteTokens: spent.cacheWriteTokens,
    outputTokens: spent.outputTokens,
    costUsd: spent.costUsd,
    scope,
    resumed,
    failed: facts.error !== undefined,
    error: facts.error ? summariseError(facts.error) : null,
    finishReason: finishReasonOf(node),
    isAside: facts.isAside ?? false,
  }
}
