import { excerpt } from '../../store/format.ts'
import { errorShape } from '../error-shape.ts'
import { describeCall, ERROR_RETRY, evidenceOf, repetitionIn } from '../loops/repetition.ts'
import { defineRule, type Rule } from '../rule.ts'

const SEVERE_FAILURES = 6

export const errorRetry: Rule<typeof ERROR_RETRY.options> = defineRule({
  ...ERROR_RETRY,
  summary: 'The agent repeats a call that fails, without changing anything.',
  advice:
    'Retry passing faults inside the tool, with back-off. For the others, make the error say what to change, ' +
    'or that trying again is no use.',
  severity: 'medium',
  needs: ['tool-calls', 'arguments'],
  judgesOpenTurns: true,
  runaway: true,

  *check(turn, context) {
    for (const loop of repetitionIn(turn, context).loops) {
      if (!loop.retries) continue
      const [{ call }] = loop.retries
      const shape = errorShape(call)
      const others = loop.members.length > 1 ? `, in a loop of ${loop.moves.length} calls` : ''
      yield {
        agent: call.agent,
        tool: call.tool,
        groupBy: [call.tool, shape],
        title: `${excerpt(call.tool)} is retried unchanged after it fails${shape && ` with "${shape}"`}`,
        message: `${describeCall(call)} failed ${loop.retries.length} times${others}${call.error ? `: ${excerpt(call.error, 120)}` : ''}`,
        severity: loop.retries.length >= SEVERE_FAILURES ? 'high' : 'medium',
        ...evidenceOf(turn, loop),
      }
    }
  },
})
