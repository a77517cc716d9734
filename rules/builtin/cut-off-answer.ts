import { formatCount } from '../../store/format.ts'
import { ofAgent, ownModelCalls } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'

export const cutOffAnswer: Rule = defineRule({
  id: 'cut-off-answer',
  summary: "The turn's last reply stops at the token limit or at a content filter.",
  advice:
    "Check the finish reason in the harness. Raise the limit on output tokens, or let the model continue; a reasoning model's thinking counts against that limit.",
  severity: 'medium',
  needs: ['finish-reasons'],
  options: {},

  *check(turn) {
    const last = ownModelCalls(turn).at(-1)
    if (last?.finishReason !== 'length' && last?.finishReason !== 'filtered') return
    // A limit of one token is a probe or a classifier, which is meant to stop there.
    if (last.finishReason === 'length' && last.outputTokens === 1) return
    const cause = last.finishReason === 'length' ? 'the token limit' : 'a content filter'
    const ending = turn.output
      ? `; it ends "…${turn.output.trimEnd().slice(-60).replace(/\s+/g, ' ').toWellFormed()}"`
      : ''
    yield {
      groupBy: [turn.agent ?? '', last.finishReason],
      title: `Answers${ofAgent(turn)} are cut off by ${cause}`,
      message: `The answer was cut off by ${cause}${last.outputTokens ? ` after ${formatCount(last.outputTokens, 'token')}` : ''}${ending}`,
      calls: [last],
    }
  },
})
