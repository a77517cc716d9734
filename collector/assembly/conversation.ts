import type { Message, ToolCall, Turn } from '../../store/turn.ts'
import { toolCallNodes } from './calls.ts'
import { readRequests } from './requests.ts'
import { type FoundToolCall, findToolCalls } from './tool-calls.ts'
import { answerIn, questionIn, type Transcript } from './transcript.ts'
import { isRoot, type SpanNode, type SpanTree } from './tree.ts'

export type ScopeOf = (node: SpanNode) => string

/** What was said and done in a turn, in one order, and what it was asked and answered. */
export function assembleConversation(
  tree: SpanTree,
  chats: SpanNode[],
  transcript: Transcript,
  scopeOf: ScopeOf,
): Pick<Turn, 'input' | 'output' | 'messages' | 'toolCalls' | 'unrunCalls'> {
  // With no model spans, an agent's own output may still list the calls that it made.
  const askers = chats.length > 0 ? chats : tree.nodes.filter((node) => node.kind === 'agent' && !node.owner)
  const { found, unrun } = findToolCalls(toolCallNodes(tree), readRequests(askers))
  const { question, answer, input, output } = readEnds(tree, chats)
  const { messages, toolCalls } = interleave(transcript, found, scopeOf)

  if (question && !messages.some((message) => message.role === 'user')) messages.unshift({ ...question, position: 0 })
  if (
    answer &&
    !messages.some((message) => message.role === 'assistant' && message.text.trim() === answer.text.trim())
  ) {
    messages.push({ ...answer, position: Number.MAX_SAFE_INTEGER })
  }
  for (const [position, item] of [...messages, ...toolCalls].sort((a, b) => a.position - b.position).entries()) {
    item.position = position
  }
  return { input, output, messages, toolCalls, unrunCalls: unrun.map(({ call }) => call) }
}

/** Puts what was said and what was done in one order. */
function interleave(
  { said, episodes }: Transcript,
  found: FoundToolCall[],
  scopeOf: ScopeOf,
): Pick<Turn, 'messages' | 'toolCalls'> {
  const episodeOfCall = new Map([...episodes].map(([node, episode]) => [node.span.spanId, episode]))
  const events: { node: SpanNode; call?: FoundToolCall['call'] }[] = [
    ...[...said.keys()].map((node) => ({ node })),
    ...found,
  ]
  const messages: Message[] = []
  const toolCalls: ToolCall[] = []
  const latestEpisodes = new Map<string, number>()
  let position = 1
  for (const { node, call } of events.sort((a, b) => a.node.order - b.node.order)) {
    const scope = scopeOf(node)
    if (call) {
      const episode = episodeOfCall.get(call.requestedBy ?? '') ?? latestEpisodes.get(scope) ?? 0
      toolCalls.push(Object.assign(call, { scope, episode, position: position++ }))
    } else {
      latestEpisodes.set(scope, episodes.get(node) ?? 0)
      for (const { spanId, role, text } of said.get(node) ?? [])
        messages.push({ spanId, role, text, position: position++ })
    }
  }
  return { messages, toolCalls }
}

type Said = Omit<Message, 'position'>

/** What the turn was asked and what it answered. A span around all the model calls knows best; else the calls do. */
export function readEnds(
  tree: SpanTree,
  modelCalls: SpanNode[],
): Pick<Turn, 'input' | 'output'> & { question?: Said; answer?: Said } {
  const chats = modelCalls.filter(({ facts }) => !facts.isAside)
  const [first, last] = [chats[0], chats.findLast((node) => node.owner?.kind !== 'tool') ?? chats.at(-1)]
  const aroundFirst = new Set(ancestorsOf(first))
  const around = last
    ? ancestorsOf(last).filter((node) => aroundFirst.has(node))
    : tree.downward.filter((node) => node.kind !== 'tool')
  const tell = (
    nodes: (SpanNode | undefined)[],
    role: Said['role'],
    read: (node: SpanNode) => string | undefined,
  ): Said | undefined => {
    const node = nodes.find((candidate) => candidate && read(candidate) !== undefined)
    return node && { spanId: node.span.spanId, role, text: read(node) ?? '' }
  }
  const finalReply = last?.facts.output?.some((part) => part.type === 'call') ? undefined : last
  const question = tell([...around, first], 'user', (node) => questionIn(node.facts.input))
  const answer = tell([...around, finalReply], 'assistant', (node) => answerIn(node.facts.output))
  // An output without an answer says that there was none, unless the sender records no text at all.
  const ended = around.filter((node) => node.kind === 'agent' || isRoot(node))
  const enders = [finalReply, ...(last && ended.length > 0 ? [last, ...ended] : [])]
  const silent = question !== undefined && enders.some((node) => node?.facts.output)
  return {
    question,
    answer,
    input: (question ?? tell(around, 'user', (node) => node.facts.rawInput))?.text ?? null,
    output:
      (answer ?? tell(around.filter(isRoot), 'assistant', (node) => node.facts.rawOutput))?.text ??
      (silent ? '' : null),
  }
}

/** The topmost first. */
export function ancestorsOf(node: SpanNode | undefined): SpanNode[] {
  const ancestors: SpanNode[] = []
  for (let ancestor = node?.parent; ancestor; ancestor = ancestor.parent) ancestors.push(ancestor)
  return ancestors.reverse()
}
