import { excerpt } from '../../../store/format.ts'
import type { TurnDetail } from '../../../store/reads.ts'
import type { Passage, Transcript, TranscriptCall } from '../../../store/transcript.ts'
import { fitText, fitValue } from './passages.ts'

/** Something said or done, which can be shown with more or less room for each of its texts. */
export interface Step {
  spanId: string
  show(room: number): object
}

/** `likeness` is equal for steps that are the same in every word. */
type Event = Step & { position: number; likeness: string }

/** Past this, the middle of a turn is left out. */
const MAX_STEPS = 120
const MAX_ARGUMENTS = 2000
/** A shorter result is cheaper to repeat than to refer to. */
const WORTH_A_REFERENCE = 80

export function stepsOf(messages: Transcript['messages'], calls: TranscriptCall[], detail: TurnDetail): Step[] {
  const agents = new Map(detail.modelCalls.map((call) => [call.spanId, call.agent]))
  const otherAgent = (agent: string | null | undefined): string | undefined =>
    agent && agent !== detail.turn.agent ? excerpt(agent) : undefined
  const firstWith = new Map(calls.toReversed().map((call) => [call.result?.digest, call]))

  const said = messages.map(({ spanId, position, role, text }): Event => {
    const agent = otherAgent(agents.get(spanId))
    return {
      spanId,
      position,
      likeness: `${role} ${text.digest}`,
      show: (room) => ({ span_id: spanId, agent, [role]: fitText(text, room) }),
    }
  })
  const done = calls.map((call): Event => {
    const { spanId, callId, position, tool, failed, error, result } = call
    const first = result && result.length > WORTH_A_REFERENCE ? firstWith.get(result.digest) : call
    const recorded = (passage: Passage | null, room: number): unknown =>
      passage ? fitValue(passage, room) : '[not recorded]'
    return {
      spanId,
      position,
      likeness: JSON.stringify([tool, call.arguments?.digest ?? callId, result?.digest, error]),
      show: (room) => ({
        span_id: spanId,
        call_id: callId === spanId ? undefined : callId,
        agent: otherAgent(call.agent),
        tool: excerpt(tool),
        arguments: recorded(call.arguments, Math.min(room, MAX_ARGUMENTS)),
        ...(first === call
          ? { result: result || !failed ? recorded(result, room) : undefined }
          : { result_same_as: first?.callId }),
        failed: failed || undefined,
        error: error && !result?.start.includes(error) ? excerpt(error, 200) : undefined,
      }),
    }
  })
  return withoutMiddle(fold([...said, ...done].sort((a, b) => a.position - b.position)))
}

/** A run of steps that each repeat an earlier one becomes a count. What the user says is never folded. */
function fold(events: Event[]): Step[] {
  const firsts = new Map<string, Event>()
  const runs: { events: [Event, ...Event[]]; repeats: boolean }[] = []
  for (const event of events) {
    const repeats = firsts.has(event.likeness) && !event.likeness.startsWith('user ')
    if (!firsts.has(event.likeness)) firsts.set(event.likeness, event)
    const last = runs.at(-1)
    if (repeats && last?.repeats) last.events.push(event)
    else runs.push({ events: [event], repeats })
  }
  return runs.map(({ events: run, repeats }) => {
    const [{ spanId }] = run
    if (!repeats || run.length === 1) return run[0]
    const originals = [...new Set(run.map(({ likeness }) => firsts.get(likeness)?.spanId))].slice(0, 12)
    const shown = { span_id: spanId, exact_repeats: run.length, of: originals, last_span_id: run.at(-1)?.spanId }
    return { spanId, show: () => shown }
  })
}

function withoutMiddle(steps: Step[]): Step[] {
  const [gap] = steps.slice(MAX_STEPS / 2)
  if (!gap || steps.length <= MAX_STEPS + 1) return steps
  const shown = {
    span_id: gap.spanId,
    left_out: `[CUT: ${steps.length - MAX_STEPS} steps, from this one on. turn_outline lists them, and read_span has each]`,
  }
  return [...steps.slice(0, MAX_STEPS / 2), { ...gap, show: () => shown }, ...steps.slice(-MAX_STEPS / 2)]
}
