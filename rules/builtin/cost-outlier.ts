import { z } from 'zod'
import { formatCount, formatUsd } from '../../store/format.ts'
import { tokensOf } from '../../store/turn.ts'
import { ofAgent } from '../answer.ts'
import { baselineOptions, limitOf } from '../baseline.ts'
import { defineRule, type Rule } from '../rule.ts'
import { wasteOfTokens } from '../waste.ts'

const options = {
  limitUsd: z.number().positive().default(10).describe('A turn that costs more is an outlier'),
  ...baselineOptions(5),
  minExcessUsd: z
    .number()
    .nonnegative()
    .default(0.05)
    .describe('A turn is no outlier by its baseline until it is this much over the usual'),
}

export const costOutlier: Rule<typeof options> = defineRule({
  id: 'cost-outlier',
  summary: "A turn costs far more than the agent's turns usually do.",
  advice:
    "The turn's other findings often name the cause. Give each turn a budget of tokens, and have the agent wrap up when it is spent.",
  severity: 'medium',
  needs: ['tokens', 'prices', 'history'],
  options,

  async *check(turn, context) {
    const { limitUsd, minExcessUsd, timesUsual } = context.options()
    const cost = turn.costUsd ?? 0
    const limit = await limitOf(cost, {
      fixed: limitUsd,
      minExcess: minExcessUsd,
      timesUsual,
      samples: () => context.recent('turn-usd', turn.agent),
      format: formatUsd,
    })
    if (!limit) return

    // The excess is what was spent last, which is also where other rules are likely to claim it.
    let left = cost - limit.value
    const waste = turn.modelCalls.toReversed().flatMap((call) => {
      const share = call.costUsd ? Math.min(1, left / call.costUsd) : 0
      left -= share * (call.costUsd ?? 0)
      return share > 0 ? wasteOfTokens(call, share * (tokensOf(call) ?? 0)) : []
    })
    yield {
      groupBy: [turn.agent ?? ''],
      title: `Some turns${ofAgent(turn)} cost far more than the rest`,
      message: `The turn cost ${formatUsd(cost)} (${limit.text}), in ${formatCount(turn.modelCalls.length, 'model call')} with ${formatCount(tokensOf(turn) ?? 0, 'token')}`,
      calls: turn.modelCalls.toSorted((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0)).slice(0, 3),
      waste,
    }
  },
})
