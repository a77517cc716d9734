import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { errorShape, isCancellation, isRateLimit } from '../error-shape.ts'
import { defineRule, type Rule } from '../rule.ts'
import { rateLimitStorm } from './rate-limit-storm.ts'

export const providerError: Rule = defineRule({
  id: 'provider-error',
  summary: 'A call to the model fails.',
  advice:
    'Retry passing errors with back-off, and have a second model to fall back on. An error in the request, such as a prompt that is too long, needs a fix in the harness.',
  severity: 'medium',
  options: {},

  *check(turn, context) {
    const failed = turn.modelCalls.filter((call) => call.failed && !isCancellation(call.error))
    const limited = failed.filter((call) => isRateLimit(call.error))
    const storm = context.optionsOf(rateLimitStorm)
    const isStorm = storm.enabled && limited.length >= storm.minRefusals
    const lastSuccess = turn.modelCalls.findLastIndex((call) => !call.failed && !call.isAside)

    const own = isStorm ? failed.filter((call) => !isRateLimit(call.error)) : failed
    for (const calls of groupBy(own, (call) => `${call.model}\n${errorShape(call)}`).values()) {
      const [call] = calls
      const [model, shape] = [excerpt(call.model ?? 'the model'), errorShape(call)]
      const isAside = calls.every((one) => one.isAside)
      const recovered = isAside || turn.modelCalls.indexOf(calls.at(-1) ?? call) < lastSuccess
      const sequel = isAside ? 'the turn did not need it' : recovered ? 'a later one worked' : 'the turn ended there'
      yield {
        agent: call.agent,
        groupBy: [call.model ?? '', shape],
        title: `Calls to ${model} fail${shape && ` with "${shape}"`}`,
        message: `${calls.length > 1 ? `${calls.length} calls` : 'A call'} to ${model} failed, and ${sequel}${call.error ? `: ${excerpt(call.error, 120)}` : ''}`,
        severity: !recovered ? 'high' : calls.length > 1 ? 'medium' : 'low',
        calls,
        waste: calls.map((time) => ({ time })),
      }
    }
  },
})
