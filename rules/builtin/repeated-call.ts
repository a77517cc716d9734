import { excerpt } from '../../store/format.ts'
import { isTransient } from '../error-shape.ts'
import { describeCall, evidenceOf, repetitionIn, sameResult } from '../loops/repetition.ts'
import { defineRule, type Rule } from '../rule.ts'

export const repeatedCall: Rule = defineRule({
  id: 'repeated-call',
  summary: 'The agent repeats a call whose result it already has, too briefly to be a loop.',
  advice: 'Check that earlier results stay in the prompt and are easy to find there, or cache the tool within a turn.',
  severity: 'low',
  needs: ['tool-calls', 'arguments', 'results'],
  judgesOpenTurns: true,
  options: {},

  *check(turn, context) {
    for (const moves of repetitionIn(turn, context).repeats) {
      const [{ call }] = moves
      // A second try at what might have worked is not needless.
      if (call.failed && (isTransient(call.error) || moves.at(-1)?.paidOff)) continue
      yield {
        agent: call.agent,
        tool: call.tool,
        groupBy: [call.tool],
        title: `${excerpt(call.tool)} is called again though nothing has changed`,
        message: `${describeCall(call)} was called ${moves.length} times and ${call.failed ? 'failed each time' : `got ${sameResult(moves)}`}`,
        ...evidenceOf(turn, { moves, members: [moves] }),
      }
    }
  },
})
