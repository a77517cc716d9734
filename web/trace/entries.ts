import type { Finding, TurnDetail } from '../../api/types.ts'
import type { Message, ModelCall, SpanOutline, ToolCall } from '../data/types.ts'
import type { Marks } from './marks.ts'

interface Placed {
  /** Unique in the turn. For a call it is the call's id. */
  key: string
  span: SpanOutline
  /** How many tool calls it ran inside of, as a sub-agent's steps do. */
  depth: number
  findings: Finding[]
}

export type MessageEntry = Placed & { type: 'message'; message: Message; agent: string | null }
export type ToolEntry = Placed & { type: 'tool'; call: ToolCall }
/** A model call that nothing else in the transcript stands for, or that failed. */
export type ModelEntry = Placed & { type: 'model'; call: ModelCall }
export type Step = MessageEntry | ToolEntry | ModelEntry
/** Calls of one finding in a row. `steps` also has what went on between them. */
export type LoopEntry = Placed & { type: 'loop'; finding: Finding; calls: [ToolCall, ...ToolCall[]]; steps: Step[] }
export type Entry = Step | LoopEntry

/** `owner` is the nearest tool call or agent above a span. */
export type Places = Map<string, Pick<Placed, 'span' | 'depth'> & { owner: string | null }>

/** What was said and done, in order. */
export function stepsOf({ messages, toolCalls, modelCalls }: TurnDetail, places: Places, marks: Marks): Step[] {
  const spoke = new Set(messages.filter(({ role }) => role === 'assistant').map(({ spanId }) => spanId))
  const asked = new Set(toolCalls.map((call) => call.requestedBy))
  // Names are worth showing only where there are several.
  const hasSeveral = new Set(modelCalls.map((call) => call.agent)).size > 1
  const agents = new Map(hasSeveral ? modelCalls.map((call) => [call.spanId, call.agent]) : [])
  const waiting = modelCalls
    .flatMap((call): ModelEntry[] => {
      const [place, findings] = [places.get(call.spanId), marks.ofModelCall(call)]
      const isTold = spoke.has(call.spanId) || (asked.has(call.callId) && findings.length === 0)
      return place && (call.failed || !isTold) ? [{ type: 'model', key: call.callId, ...place, findings, call }] : []
    })
    .reverse()

  const steps: Step[] = []
  for (const item of [...messages, ...toolCalls].sort((a, b) => a.position - b.position)) {
    const place = places.get(item.spanId)
    if (!place) continue
    // Model calls have no position, so each goes before whatever began after it, or that it asked for.
    const precedes = ({ call }: ModelEntry): boolean =>
      call.startTime < place.span.startTime || ('tool' in item && call.spanId === item.spanId)
    for (let next = waiting.at(-1); next && precedes(next); next = waiting.at(-1)) steps.push(...waiting.splice(-1))
    steps.push(
      'tool' in item
        ? { type: 'tool', key: item.callId, ...place, findings: marks.ofToolCall(item), call: item }
        : {
            type: 'message',
            key: `m${item.position}`,
            ...place,
            findings: marks.ofMessage(item),
            message: item,
            agent: agents.get(item.spanId) ?? null,
          },
    )
  }
  return keepTogether([...steps, ...waiting.reverse()], places)
}

/** Sub-agents that ran side by side would be shuffled by time. Each one's steps go in one run, after its call. */
function keepTogether(steps: Step[], places: Places): Step[] {
  type Member = Step | string
  const members = new Map<string | null, Member[]>([[null, []]])
  const ownerOf = (spanId: string): string | null => places.get(spanId)?.owner ?? null
  for (const step of steps) {
    // A call heads its own group, and so does an agent's own question or answer.
    const heads = step.span.kind === 'agent' || (step.type === 'tool' && step.call.source === 'span')
    let [group, member]: [string | null, Member] = [heads ? step.span.spanId : ownerOf(step.span.spanId), step]
    for (; group !== null && !members.has(group); [group, member] = [ownerOf(group), group])
      members.set(group, [member])
    members.get(group)?.push(member)
  }
  const ordered: Step[] = []
  const stack = members.get(null)?.toReversed() ?? []
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next !== 'string') ordered.push(next)
    else for (const member of members.get(next)?.toReversed() ?? []) stack.push(member)
  }
  return ordered
}

/** Fewer calls are quicker to read than to open. */
const FOLD_FROM = 4

export function foldLoops(steps: Step[]): Entry[] {
  const entries: Entry[] = []
  let next = 0
  for (const [index, step] of steps.entries()) {
    if (index < next) continue
    const loop = step.type === 'tool' ? loopFrom(steps, index, step) : undefined
    entries.push(loop ?? step)
    next = index + (loop?.steps.length ?? 1)
  }
  return entries
}

/** Ends at the finding's last call before any other call, so that a fold never hides a healthy one. */
function loopFrom(steps: Step[], start: number, first: ToolEntry): LoopEntry | undefined {
  const finding = first.findings.find(({ rule, callIds }) => callIds.length >= FOLD_FROM && !rule.startsWith('slow-'))
  if (!finding) return undefined
  const calls: LoopEntry['calls'] = [first.call]
  let end = start + 1
  for (let index = end; index < steps.length; index++) {
    const step = steps[index] as Step
    if (step.depth > first.depth && index === end) end++
    if (step.type !== 'tool' || step.depth > first.depth) continue
    if (!step.findings.includes(finding)) break
    calls.push(step.call)
    end = index + 1
  }
  if (calls.length < FOLD_FROM) return undefined
  const run = steps.slice(start, end)
  // The fold stands for all that it hides, so other findings can still be seen.
  const findings = [...new Set([finding, ...run.flatMap((member) => member.findings)])]
  const { key, span, depth } = first
  return { type: 'loop', key: `loop-${key}`, span, depth, findings, finding, calls, steps: run }
}
