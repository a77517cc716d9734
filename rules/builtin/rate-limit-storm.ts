import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import { endTimeOf } from '../../store/span.ts'
import { isRateLimit } from '../error-shape.ts'
import { defineRule, type Rule } from '../rule.ts'

const options = {
  minRefusals: z.int().min(1).default(3).describe('How many model calls of a turn must be refused for their rate'),
}

export const rateLimitStorm: Rule<typeof options> = defineRule({
  id: 'rate-limit-storm',
  summary: 'The provider refuses one model call after another for their rate.',
  advice:
    'Wait as long as Retry-After says, with jitter, and share one limiter between all turns. If that is not enough, raise the quota.',
  severity: 'medium',
  options,

  *check(turn, context) {
    const calls = turn.modelCalls.filter((call) => call.failed && isRateLimit(call.error))
    const [first] = calls
    if (!first || calls.length < context.options().minRefusals) return
    const model = excerpt(first.model ?? 'the model')
    const gotThrough = turn.modelCalls.at(-1)?.failed === false
    const following = new Map(turn.modelCalls.map((call, index) => [call, turn.modelCalls[index + 1]]))
    yield {
      groupBy: [first.model ?? ''],
      title: `Calls to ${model} run into its rate limit again and again`,
      message: `${calls.length} calls to ${model} were refused for their rate, and ${gotThrough ? 'a later one got through' : 'the turn ended there'}`,
      severity: gotThrough ? 'medium' : 'high',
      calls,
      // The wait before the next try is lost too.
      waste: calls.map((call) => ({
        time: {
          startTime: call.startTime,
          durationMs: Math.max(endTimeOf(call), following.get(call)?.startTime ?? 0) - call.startTime,
        },
      })),
    }
  },
})
