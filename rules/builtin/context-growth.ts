import { z } from 'zod'
import { excerpt, formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { ofAgent } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'
import { decisionsIn } from '../waste.ts'

const options = {
  minTokens: z.int().positive().default(50_000).describe('The prompt must grow to at least this many tokens'),
  minGrowth: z.number().min(1).default(4).describe('And to at least this many times its first size'),
}

export const contextGrowth: Rule<typeof options> = defineRule({
  id: 'context-growth',
  summary: 'The prompt balloons within one turn, which makes each call slower, dearer and less attentive.',
  advice: 'Clear or summarise old tool results as the turn goes on, and give bulky reading to a sub-agent.',
  severity: 'low',
  needs: ['tokens'],
  options,

  *check(turn, context) {
    const measured = turn.modelCalls.filter((call) => call.kind === 'model' && call.inputTokens)
    // By model too, so that a small call to a router does not pass for the start.
    for (const calls of groupBy(measured, (call) => `${call.agent} ${call.model}`).values()) {
      const [first] = calls
      const sizes = calls.map((call) => call.inputTokens ?? 0)
      const [start = 0] = sizes
      const peak = sizes.reduce((a, b) => Math.max(a, b))
      const { minTokens, minGrowth } = context.options({ agent: first.agent })
      if (calls.length < 3 || peak < minTokens || peak < start * minGrowth) continue

      const jumps = sizes.slice(1).map((size, index) => size - (sizes[index] ?? 0))
      const jump = jumps.reduce((a, b) => Math.max(a, b))
      const [cause] = decisionsIn(turn).callsOf.get(calls[jumps.indexOf(jump)]) ?? []
      yield {
        agent: first.agent,
        groupBy: [first.agent ?? ''],
        title: `The context${ofAgent(first)} balloons within a turn`,
        message: `The prompt grew from ${formatCount(start)} to ${formatCount(peak, 'token')} over ${calls.length} calls; its largest jump was ${formatCount(jump)}${cause ? `, after ${excerpt(cause.tool)}` : ''}`,
        calls: [first, calls[sizes.indexOf(peak)] ?? first, ...(cause ? [cause] : [])],
      }
    }
  },
})
