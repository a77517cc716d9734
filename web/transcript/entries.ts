import type { Finding, TurnDetail } from '../../api/types.ts'
import type { Message, ModelCall, ToolCall } from '../data/types.ts'
import type { SpanAddress } from '../spans/SpanLink.tsx'
import { marksOf } from './marks.ts'

interface Marked {
  key: string
  findings: Finding[]
}

export type MessageEntry = Marked & { type: 'message'; span: SpanAddress; message: Message }
export type ToolEntry = Marked & { type: 'tool'; span: SpanAddress; call: ToolCall }
/** A model call that failed, or that a finding points at and no message stands for. */
export type ModelEntry = Marked & { type: 'model'; span: SpanAddress; call: ModelCall }
export type Step = MessageEntry | ToolEntry | ModelEntry
/** Calls of one finding in a row. `steps` also has what was said between them. */
export type LoopEntry = Marked & { type: 'loop'; calls: ToolCall[]; steps: Step[] }
export type Entry = Step | LoopEntry

/** Fewer calls are quicker to read than to open. */
const FOLD_FROM = 4

export function entriesOf(detail: TurnDetail): Entry[] {
  return foldLoops(stepsOf(detail))
}

function stepsOf(detail: TurnDetail): Step[] {
  const { turn, messages, toolCalls, modelCalls, spans } = detail
  const marks = marksOf(detail)
  const spoke = new Set(messages.filter(({ role }) => role === 'assistant').map(({ spanId }) => spanId))
  const outlines = new Map(spans.map((span) => [span.spanId, span]))
  const addressOf = ({ spanId }: { spanId: string }): SpanAddress =>
    outlines.get(spanId) ?? { traceId: turn.turnId, spanId }
  const unsaid = modelCalls
    .filter((call) => call.failed || (!spoke.has(call.spanId) && marks.ofModelCall(call).length > 0))
    .map(
      (call): ModelEntry => ({
        type: 'model',
        key: call.callId,
        span: addressOf(call),
        findings: marks.ofModelCall(call),
        call,
      }),
    )

  const steps: Step[] = []
  for (const item of [...messages, ...toolCalls].sort((a, b) => a.position - b.position)) {
    const span = addressOf(item)
    // Model calls have no position, so each goes before whatever began after it, or that it asked for.
    const began = outlines.get(item.spanId)?.startTime ?? 0
    const precedes = ({ call }: ModelEntry): boolean =>
      call.startTime < began || ('tool' in item && call.spanId === item.spanId)
    while (unsaid[0] && precedes(unsaid[0])) steps.push(...unsaid.splice(0, 1))
    steps.push(
      'tool' in item
        ? { type: 'tool', key: item.callId, span, findings: marks.ofToolCall(item), call: item }
        : { type: 'message', key: `message ${item.position}`, span, findings: marks.ofMessage(item), message: item },
    )
  }
  return [...steps, ...unsaid]
}

function foldLoops(steps: Step[]): Entry[] {
  const entries: Entry[] = []
  let next = 0
  for (const [index, step] of steps.entries()) {
    if (index < next) continue
    const finding = step.type === 'tool' ? step.findings.find(({ callIds }) => callIds.length >= FOLD_FROM) : undefined
    const run = finding ? runFrom(steps, index, finding) : []
    const calls = run.flatMap((member) => (member.type === 'tool' ? [member.call] : []))
    if (finding && calls.length >= FOLD_FROM) {
      // The fold stands for all that it hides, so other findings can still be reached.
      const findings = [...new Set([finding, ...run.flatMap((member) => member.findings)])]
      entries.push({ type: 'loop', key: `loop ${step.key}`, findings, calls, steps: run })
      next = index + run.length
    } else entries.push(step)
  }
  return entries
}

/** Ends at the finding's last call before any other call, so that a fold never hides a healthy one. */
function runFrom(steps: Step[], start: number, finding: Finding): Step[] {
  let end = start
  for (let index = start; index < steps.length; index++) {
    const step = steps[index]
    if (step?.type !== 'tool') continue
    if (!step.findings.includes(finding)) break
    end = index + 1
  }
  return steps.slice(start, end)
}
