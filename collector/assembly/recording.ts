import type { Exchange, Happening, Recording, ToolDefinition } from '../../store/recording.ts'
import type { Span } from '../../store/span.ts'
import { readToolDefinitions } from '../conventions/tools.ts'
import { modelCallNodes, toolCallNodes } from './calls.ts'
import { ancestorsOf, readEnds } from './conversation.ts'
import { type SplitPrompt, splitPrompt } from './prompt.ts'
import { readRequests } from './requests.ts'
import { findToolCalls } from './tool-calls.ts'
import { questionIn, readTranscript } from './transcript.ts'
import { buildTree, type SpanNode, type SpanTree } from './tree.ts'

/** From the spans of a turn to what is needed to try it again. Pure: the order of the spans makes no difference. */
export function recordingOf(spans: [Span, ...Span[]]): Recording {
  const tree = buildTree(spans)
  const { chats, tools } = topAgentsCalls(tree)
  const ends = readEnds(tree, chats)
  const events = eventsOf(tree, chats, tools)
  const starts = [...readTranscript(chats).resumed].map(({ order }) => order)
  const wrappers = new Set(starts.length > 0 ? ancestorsOf(chats[0]) : [])

  const exchanges = [0, ...starts].map((from, index): Exchange => {
    const isWithin = ({ order }: SpanNode): boolean => order >= from && order < (starts[index] ?? Infinity)
    const own = withoutPreamble(chats.filter(isWithin))
    const [first] = own
    const { system, input, history, begun } = promptOf(own, tree, index === 0 ? ends.question?.text : undefined)
    const done = events.filter(({ node }) => isWithin(node) && (node.kind !== 'model' || own.includes(node)))
    return {
      input: input ?? ends.input,
      system,
      history,
      steps: [...begun, ...done.map(({ happening }) => happening)],
      tools: definitionsIn(own),
      agent: (first ?? tree.downward.find((node) => node.agent))?.agent ?? null,
      model: first?.facts.responseModel ?? first?.facts.requestModel ?? null,
      spanIds: tree.nodes.filter((node) => isWithin(node) && !wrappers.has(node)).map(({ span }) => span.spanId),
    }
  })

  // The answer may be on the agent's span alone, as when it is handed in through a tool.
  const steps = exchanges.at(-1)?.steps ?? []
  if (ends.output && !tree.downward[0].facts.cutShort && steps.at(-1)?.role !== 'assistant')
    steps.push({ role: 'assistant', text: ends.output })
  return { exchanges }
}

/** The top agent is the shallowest that works with tools. Agents that hand over to each other are equally deep. */
function topAgentsCalls(tree: SpanTree): Record<'chats' | 'tools', SpanNode[]> {
  const depths = new Map<SpanNode, number>()
  const depthOf = ({ owner }: SpanNode): number =>
    owner ? (owner.kind === 'tool' ? Infinity : (depths.get(owner) ?? 0) + 1) : 0
  for (const node of tree.downward) depths.set(node, depthOf(node))
  const least = (nodes: SpanNode[]): number => nodes.reduce((most, node) => Math.min(most, depthOf(node)), Infinity)

  const chats = modelCallNodes(tree).filter((node) => node.kind === 'model' && !node.facts.isAside)
  const tools = toolCallNodes(tree)
  const depth = [chats.filter(hasTools), chats, tools].map(least).find(Number.isFinite) ?? Infinity
  return {
    chats: chats.filter((node) => depthOf(node) === depth),
    tools: tools.filter((node) => depthOf(node) <= depth),
  }
}

function hasTools({ facts }: SpanNode): boolean {
  return [facts.toolDefinitions ?? []].flat().length > 0 || Boolean(facts.output?.some(({ type }) => type === 'call'))
}

/** A guard or a router may be asked first, with a prompt of its own and no tools. */
function withoutPreamble(chats: SpanNode[]): SpanNode[] {
  const main = chats.findIndex(hasTools)
  const opening = ({ facts }: SpanNode): string => JSON.stringify(facts.input?.[0])
  const wanted = chats[main] && opening(chats[main])
  return chats.filter((node, index) => index >= main || opening(node) === wanted)
}

function promptOf(
  chats: SpanNode[],
  { downward }: SpanTree,
  question: string | undefined,
): Omit<SplitPrompt, 'history'> & Pick<Exchange, 'history'> {
  const [first, second] = chats
  const prompt = splitPrompt(first?.facts.input ?? [], question)
  // Where the provider keeps the conversation, each prompt has only what is new.
  const isIncrement = Boolean(
    second?.facts.input?.some(({ type }) => type === 'result') && !questionIn(second.facts.input),
  )
  if (prompt.input !== null) return isIncrement && prompt.history.length === 0 ? { ...prompt, history: null } : prompt
  const agent = downward.find((node) => node.kind === 'agent' && questionIn(node.facts.input) !== undefined)
  const given = splitPrompt(agent?.facts.input ?? [], question)
  const history = given.history.length > 0 ? given.history : null
  return { system: prompt.system || given.system, input: given.input, history, begun: [] }
}

function eventsOf(tree: SpanTree, chats: SpanNode[], tools: SpanNode[]): { node: SpanNode; happening: Happening }[] {
  const askers = chats.length > 0 ? chats : tree.nodes.filter((node) => node.kind === 'agent' && !node.owner)
  const { found, unrun } = findToolCalls(tools, readRequests(askers))
  const said = chats.flatMap((node) =>
    (node.facts.output ?? []).flatMap((part) =>
      part.type === 'text' && part.role === 'assistant'
        ? { node, happening: { role: part.role, text: part.text } }
        : [],
    ),
  )
  const done = [...found, ...unrun].map(({ node, call }) => {
    const { tool, result, error, failed } = call
    const happening = {
      role: 'tool',
      tool,
      arguments: call.arguments,
      result: result ?? error,
      failed: !!failed,
    } as const
    return { node, happening }
  })
  return [...said, ...done].sort((a, b) => a.node.order - b.node.order)
}

/** Each tool once, as it was first offered. Some senders list them on the agent's span alone. */
function definitionsIn(chats: SpanNode[]): ToolDefinition[] {
  const definitions = new Map<string, ToolDefinition>()
  for (const sent of new Set(
    chats.flatMap(({ facts, owner }) => facts.toolDefinitions ?? owner?.facts.toolDefinitions ?? []),
  ))
    for (const definition of readToolDefinitions(sent))
      if (!definitions.has(definition.name)) definitions.set(definition.name, definition)
  return [...definitions.values()]
}
