import { endsByTool, ofAgent, ownModelCalls } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'

export const emptyAnswer: Rule = defineRule({
  id: 'empty-answer',
  summary: 'The turn ends, and the user gets no answer.',
  advice:
    'Have the harness check for an empty reply and ask once more. If the turn ran into a step limit, make a last ' +
    'call without tools, so that the model can say how far it got.',
  severity: 'high',
  needs: ['answers'],
  options: {},

  *check(turn) {
    if (turn.cutShort || turn.output === null || turn.output.trim() !== '' || endsByTool(turn)) return
    const last = ownModelCalls(turn).at(-1)
    // These have rules of their own, which name the cause.
    if (
      !last ||
      last.failed ||
      turn.error !== null ||
      last.finishReason === 'length' ||
      last.finishReason === 'filtered'
    )
      return
    const midway = last.finishReason === 'tools'
    // A call that was not run here is for the client to run, or waits for approval.
    const ran = turn.toolCalls.some((call) => call.startTime >= last.startTime && call.failed !== null)
    if (midway && !ran) return
    yield {
      severity: midway ? 'medium' : 'high',
      groupBy: [turn.agent ?? '', midway ? 'midway' : 'empty'],
      title: `Turns${ofAgent(turn)} end ${midway ? 'after a tool call, with no answer' : 'with an empty answer'}`,
      message: midway
        ? 'The turn ended after a tool call, before the model had answered'
        : "The model's last reply was empty",
      calls: [last],
    }
  },
})
