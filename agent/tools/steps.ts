import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { TurnDetail } from '../../store/reads.ts'
import { sumKnown } from '../../store/turn.ts'

interface Step {
  startTime: number
  durationMs: number | null
  /** Equal for the steps that a loop repeats. */
  likeness: string
  digests?: { arguments: string | null; result: string | null }
  shown: object
}

const MAX_PERIOD = 12
const MIN_ROUNDS = 3

/** A turn's calls in order, with each run of like rounds folded into its first. */
export function outlineSteps(detail: TurnDetail): object[] {
  const steps = stepsOf(detail)
  const show = ({ shown, startTime, durationMs }: Step): object => ({
    ...shown,
    at_ms: startTime - detail.turn.startTime,
    duration_ms: durationMs,
  })
  const outline: object[] = []
  for (let at = 0; at < steps.length; ) {
    const { period, rounds } = longestLoop(steps, at)
    const run = steps.slice(at, at + period * rounds)
    at += run.length
    if (rounds === 1) {
      outline.push(...run.map(show))
      continue
    }
    const round = run.slice(0, period).map((first, place) => {
      const same = run.filter((_, index) => index % period === place)
      const distinct = (part: 'arguments' | 'result'): number | undefined =>
        first.digests?.[part] ? new Set(same.map((step) => step.digests?.[part])).size : undefined
      return {
        ...show(first),
        all_rounds_ms: sumKnown(same.map((step) => step.durationMs)),
        distinct_arguments: distinct('arguments'),
        distinct_results: distinct('result'),
      }
    })
    outline.push({ rounds, first_round: round, last_step: run.slice(-1).map(show)[0] })
  }
  return outline
}

function longestLoop(steps: Step[], at: number): { period: number; rounds: number } {
  let best = { period: 1, rounds: 1 }
  for (let period = 1; period <= MAX_PERIOD; period++) {
    let end = at + period
    while (end < steps.length && steps[end]?.likeness === steps[end - period]?.likeness) end++
    const rounds = Math.floor((end - at) / period)
    if (rounds >= MIN_ROUNDS && rounds * period > best.rounds * best.period) best = { period, rounds }
  }
  return best
}

function stepsOf({ turn, messages, modelCalls, toolCalls, spans }: TurnDetail): Step[] {
  const length = modelCalls.length + toolCalls.length > 20 ? 70 : 160
  const cut = (text: string | null | undefined): string | undefined => (text ? excerpt(text, length) : undefined)
  const outcome = (call: { agent: string | null; failed: boolean | null; error: string | null }): object => ({
    agent: call.agent === turn.agent ? undefined : cut(call.agent),
    failed: call.failed || undefined,
    error: cut(call.error),
  })
  const said = groupBy(messages, ({ spanId, role }) => `${role} ${spanId}`)

  const toolStep = (call: TurnDetail['toolCalls'][number]): Step => ({
    ...call,
    likeness: JSON.stringify([call.tool, call.agent, call.failed]),
    digests: { arguments: call.argumentsDigest, result: call.resultDigest },
    shown: {
      tool: call.tool,
      span_id: call.spanId,
      call_id: call.callId === call.spanId ? undefined : call.callId,
      arguments: cut(call.arguments),
      result: cut(call.result),
      ...outcome(call),
    },
  })
  const modelStep = (call: TurnDetail['modelCalls'][number]): Step => ({
    ...call,
    // A person's reply ends a loop.
    likeness: call.resumed
      ? call.callId
      : JSON.stringify([call.model, call.agent, call.failed, call.finishReason === 'length']),
    shown: {
      model: call.model,
      span_id: call.spanId,
      input_tokens: call.inputTokens ?? undefined,
      output_tokens: call.outputTokens ?? undefined,
      user_said: call.resumed ? cut(said.get(`user ${call.spanId}`)?.at(-1)?.text) : undefined,
      said: cut(said.get(`assistant ${call.spanId}`)?.at(-1)?.text),
      cut_off: call.finishReason === 'length' || undefined,
      ...outcome(call),
    },
  })

  const called = new Set([...modelCalls, ...toolCalls].map((call) => call.spanId))
  const otherSteps = spans
    .filter(
      ({ spanId, kind, status }) =>
        !called.has(spanId) && (called.size === 0 || kind === 'retrieval' || status === 'error'),
    )
    .map(
      (span): Step => ({
        ...span,
        likeness: JSON.stringify([span.name, span.status]),
        shown: { span: cut(span.name), span_id: span.spanId, failed: span.status === 'error' || undefined },
      }),
    )

  // A call with no span has no time of its own, so it follows the model call that asked for it.
  const asking = new Set(modelCalls.map((call) => call.callId))
  const askedBy = groupBy(toolCalls, ({ source, requestedBy }) =>
    source === 'messages' && asking.has(requestedBy ?? '') ? requestedBy : null,
  )
  return [
    ...[...otherSteps, ...(askedBy.get(null) ?? []).map(toolStep)].map((step): [Step] => [step]),
    ...modelCalls.map((call): [Step, ...Step[]] => [
      modelStep(call),
      ...(askedBy.get(call.callId) ?? []).map(toolStep),
    ]),
  ]
    .sort(([a], [b]) => a.startTime - b.startTime)
    .flat()
}
