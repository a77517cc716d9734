import { excerpt, formatCount } from '../../store/format.ts'
import { endsByTool, ofAgent, ownModelCalls } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'

export const unfinishedTurn: Rule = defineRule({
  id: 'unfinished-turn',
  summary: 'A turn breaks off in the middle of its work: no answer comes, and its outer span never ends.',
  advice:
    'Look for a crash, a kill or a hang at that time: a span is exported only when it ends. Give every call a ' +
    'timeout, and flush the exporter before the process exits.',
  severity: 'medium',
  options: {},

  *check(turn) {
    // An agent's span that ended under a parent from another service is a finished turn.
    const ended = turn.hasRoot || turn.spans.some((span) => span.parentSpanId === null && span.kind === 'agent')
    if (ended || turn.output || endsByTool(turn)) return
    const lastModel = ownModelCalls(turn).at(-1)
    const lastTool = turn.toolCalls.at(-1)
    // Tool spans alone are as likely to be all that a tool server exports.
    if (!lastModel) return
    const afterTool = lastTool && lastTool.startTime >= lastModel.startTime ? lastTool : undefined
    if (!afterTool && lastModel.finishReason !== 'tools') return

    const [unrun] = turn.unrunCalls.slice(-1)
    const waiting = unrun?.spanId === lastModel.spanId ? unrun : afterTool?.failed === null ? afterTool : undefined
    const place = waiting
      ? `while ${excerpt(waiting.tool)} was to run`
      : afterTool
        ? `after ${excerpt(afterTool.tool)}`
        : 'after a model call'
    yield {
      tool: waiting?.tool,
      groupBy: [turn.agent ?? '', waiting?.tool ?? ''],
      key: '',
      title: `Turns${ofAgent(turn)} never end${waiting ? ` once they call ${excerpt(waiting.tool)}` : ''}`,
      message: `The turn went silent ${place}, with ${formatCount(turn.modelCalls.length, 'model call')} made and no answer given`,
      calls: [waiting ?? afterTool ?? lastModel],
    }
  },
})
