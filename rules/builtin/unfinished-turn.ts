import { excerpt, formatCount } from '../../store/format.ts'
import type { Turn } from '../../store/turn.ts'
import { endsByTool, ofAgent, ownModelCalls } from '../answer.ts'
import { errorShape, isCancellation } from '../error-shape.ts'
import { type Detection, defineRule, type Rule } from '../rule.ts'
import { waitsForPerson } from '../tool-names.ts'

export const unfinishedTurn: Rule = defineRule({
  id: 'unfinished-turn',
  summary: 'A turn breaks off with no answer: its outer span never ends, or ends in an error.',
  advice:
    'Look for a crash, a kill or a hang at that time: a span is exported only when it ends. Give every call a ' +
    'timeout, and flush the exporter before the process exits.',
  severity: 'medium',
  options: {},

  *check(turn) {
    // An agent's span that ended under a parent from another service is a finished turn.
    const ended = turn.hasRoot || turn.spans.some((span) => span.parentSpanId === null && span.kind === 'agent')
    if (turn.cutShort === 'forced') yield describeForced(turn)
    if (turn.cutShort ? turn.cutShort !== 'error' : turn.output || endsByTool(turn)) return
    const lastModel = ownModelCalls(turn).at(-1)
    if (ended) {
      // A failed model call has a rule of its own.
      if (turn.error !== null && !lastModel?.failed && !isCancellation(turn.error)) yield describeError(turn)
      return
    }
    // It has asked a person, who may take their time.
    const latest = turn.spans.at(-1)
    if (latest?.kind !== 'tool' && waitsForPerson(latest?.name ?? '')) return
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

function describeForced(turn: Turn): Detection {
  return {
    groupBy: [turn.agent ?? '', 'forced'],
    title: `Turns${ofAgent(turn)} are ended by their harness before they are done`,
    message: `The harness ended the turn after ${formatCount(turn.modelCalls.length, 'model call')}${turn.output ? `: "${excerpt(turn.output, 120)}"` : ''}`,
  }
}

function describeError(turn: Turn): Detection {
  const shape = errorShape(turn)
  return {
    groupBy: [turn.agent ?? '', 'error', shape],
    title: `Turns${ofAgent(turn)} end in an error${shape && `: "${shape}"`}`,
    message: `The turn ended in an error, with no answer${turn.error ? `: ${excerpt(turn.error, 120)}` : ''}`,
    severity: 'high',
  }
}
