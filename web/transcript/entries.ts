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
export type FailedModelEntry = Marked & { type: 'failed-model'; span: SpanAddress; call: ModelCall }
export type Step = MessageEntry | ToolEntry | FailedModelEntry
/** Calls of one finding in a row. `steps` also has what was said between them. */
export type LoopEntry = Marked & { type: 'loop'; calls: ToolCall[]; steps: Step[] }
export type Entry = Step | LoopEntry

/** Fewer calls are quicker to read than to open. */
const FOLD_FROM = 4

export function entriesOf(detail: TurnDetail): Entry[] {
  return foldLoops(stepsOf(detail))
}

function stepsOf({ turn, messages, toolCalls, modelCalls, spans, findings }: TurnDetail): Step[] {
  const marks = marksOf(findings)
  const outlines = new Map(spans.map((span) => [span.spanId, span]))
  const addressOf = ({ spanId }: { spanId: string }): SpanAddress =>
    outlines.get(spanId) ?? { traceId: turn.turnId, spanId }
  const failures = modelCalls
    .filter((call) => call.failed)
    .map(
      (call): FailedModelEntry => ({
        type: 'failed-model',
        key: call.callId,
        span: addressOf(call),
        findings: marks.ofSpan(call.spanId),
        call,
      }),
    )

  const steps: Step[] = []
  for (const item of [...messages, ...toolCalls].sort((a, b) => a.position - b.position)) {
    const span = addressOf(item)
    // Model calls have no position, so a failed one goes before whatever began after it.
    const began = outlines.get(item.spanId)?.startTime ?? 0
    while (failures[0] && failures[0].call.startTime < began) steps.push(...failures.splice(0, 1))
    steps.push(
      'tool' in item
        ? { type: 'tool', key: item.callId, span, findings: marks.ofToolCall(item), call: item }
        : { type: 'message', key: `message ${item.position}`, span, findings: marks.ofMessage(item), message: item },
    )
  }
  return [...steps, ...failures]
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
      entries.push({ type: 'loop', key: `loop ${step.key}`, findings: [finding], calls, steps: run })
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
