import { z } from 'zod'
import { excerpt, formatDuration } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { ModelCall, ToolCall } from '../../store/turn.ts'
import { baselineOptions, type Limit, limitOf } from '../baseline.ts'
import { type Detection, defineRule, type Rule } from '../rule.ts'
import { waits, waitsForPerson } from '../tool-names.ts'

const options = {
  limitSeconds: z.number().positive().default(30).describe('A tool call that takes longer is slow'),
  modelLimitSeconds: z.number().positive().default(60).describe('A model call that takes longer is slow'),
  ...baselineOptions(5),
  minExcessSeconds: z
    .number()
    .nonnegative()
    .default(2)
    .describe('A tool call is not slow by its baseline until it is this much over the usual'),
}

type Slow = { call: ToolCall | ModelCall; ms: number; limit: Limit }

export const slowStep: Rule<typeof options> = defineRule({
  id: 'slow-step',
  summary: 'One tool or model call takes far longer than it should.',
  advice:
    'Give the call a timeout, so that the agent can tell the user or try another way. Then see what its slow cases share.',
  severity: 'medium',
  needs: ['tool-spans', 'history'],
  judgesOpenTurns: true,
  options,

  async *check(turn, context) {
    // A tool may stop to ask for permission, in a span of its own.
    const pauses = groupBy(
      turn.spans.filter((span) => waitsForPerson(span.name)),
      (span) => span.parentSpanId,
    )
    for (const [tool, calls] of groupBy(turn.toolCalls, (call) => call.tool)) {
      if (waitsForPerson(tool) || waits(tool)) continue
      const slow: Slow[] = []
      for (const call of calls) {
        const { limitSeconds, minExcessSeconds, timesUsual } = context.options(call)
        const ms = (pauses.get(call.callId) ?? []).reduce(
          (left, pause) => left - (pause.durationMs ?? 0),
          call.durationMs ?? 0,
        )
        if (ms <= Math.min(limitSeconds, minExcessSeconds) * 1000) continue
        const limit = await limitOf(ms, {
          fixed: limitSeconds * 1000,
          minExcess: minExcessSeconds * 1000,
          timesUsual,
          samples: () => context.recent('tool-ms', tool),
          format: formatDuration,
        })
        if (limit) slow.push({ call, ms, limit })
      }
      for (const detection of describe(`The tool ${excerpt(tool)}`, slow)) yield { ...detection, tool }
    }

    // A model's time follows the length of its reply, so a baseline would flag long answers.
    for (const [model, calls] of groupBy(turn.modelCalls, (call) => call.model)) {
      const slow = calls.flatMap((call): Slow[] => {
        const value = context.options({ agent: call.agent }).modelLimitSeconds * 1000
        // Some senders keep a model's span open while its tools run.
        const inside =
          turn.toolCalls.length > 0 && (call.durationMs ?? 0) > value
            ? turn.spans.filter((span) => span.parentSpanId === call.spanId && span.kind === 'tool')
            : []
        const ms = inside.reduce((left, span) => left - (span.durationMs ?? 0), call.durationMs ?? 0)
        return ms > value ? [{ call, ms, limit: { value, text: `limit ${formatDuration(value)}` } }] : []
      })
      yield* describe(model ? `The model ${excerpt(model)}` : 'The model', slow)
    }
  },
})

function describe(subject: string, slow: Slow[]): Detection[] {
  const [worst] = slow.toSorted((a, b) => b.ms - a.ms)
  if (!worst) return []
  const more = slow.length > 1 ? `, and was slow in ${slow.length} calls` : ''
  return [
    {
      agent: worst.call.agent,
      groupBy: [subject],
      title: `${subject} is slow`,
      message: `${subject} took ${formatDuration(worst.ms)} (${worst.limit.text})${more}`,
      calls: slow.map(({ call }) => call),
      waste: slow.map(({ call, ms, limit }) => ({
        time: { startTime: call.startTime + limit.value, durationMs: ms - limit.value },
      })),
    },
  ]
}
