import { z } from 'zod'
import { excerpt, formatList } from '../../store/format.ts'
import { ofAgent } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'
import { keepsList } from '../tool-names.ts'
import { decisionsIn, wasteOfToolCalls } from '../waste.ts'

const options = {
  minCalls: z.int().positive().default(4).describe('How many steps must do nothing but keep the list'),
  minShare: z.number().min(0).max(1).default(0.5).describe('And more than which share of the steps with tools'),
}

export const bookkeeping: Rule<typeof options> = defineRule({
  id: 'bookkeeping',
  summary: 'Most steps of a turn only update a to-do list or a plan.',
  advice: 'Let an update of the list ride on a working call, or have the harness keep the list. Short tasks need none.',
  severity: 'low',
  options,

  *check(turn, context) {
    const steps = [...decisionsIn(turn).callsOf].flatMap(([decider, calls]) =>
      decider ? [calls] : calls.map((call) => [call]),
    )
    const idle = steps.filter((calls) => calls.every((call) => keepsList(call.tool)))
    const { minCalls, minShare } = context.options()
    // Where there is no other call, the list is the work.
    if (
      idle.length < minCalls ||
      idle.length <= steps.length * minShare ||
      turn.toolCalls.every((call) => keepsList(call.tool))
    )
      return
    const calls = idle.flat()
    const tools = [...new Set(calls.map((call) => call.tool))].sort()
    yield {
      tool: tools[0],
      groupBy: [turn.agent ?? ''],
      title: `Turns${ofAgent(turn)} go mostly on keeping a to-do list`,
      message: `${idle.length} of ${steps.length} steps did nothing but call ${excerpt(formatList(tools))}`,
      calls,
      // Making the list once is no waste.
      waste: wasteOfToolCalls(turn, idle.slice(1).flat()),
    }
  },
})
