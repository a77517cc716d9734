import { groupBy } from '../../store/group.ts'
import { CLOCK_SLACK_MS, endTimeOf } from '../../store/span.ts'
import type { ModelCall, Turn } from '../../store/turn.ts'
import { normaliseResult } from './normalise.ts'

export interface Echo {
  calls: [ModelCall, ...ModelCall[]]
  text: string
}

/** Shorter replies, such as a verdict or a label, are rightly the same for different questions. */
const MIN_LENGTH = 30
/** Where a reply holds code, the thoughts around it may vary. */
const CODE = /```[^`]+```|<code>[^<]+<\/code>/

/**
 * Runs of model calls that said the same, one after another, and were told nothing new in between.
 * Code agents call their tools from generated code, so this is all that shows of their loops.
 */
export function findEchoes(turn: Turn): Echo[] {
  if (turn.modelCalls.filter((call) => call.finishReason !== 'tools').length < 2) return []
  const messages = groupBy(turn.messages, (message) => `${message.spanId} ${message.role}`)
  const textOf = (call: ModelCall, role: string): string =>
    (messages.get(`${call.spanId} ${role}`) ?? []).map((message) => message.text).join('\n')
  const replies = turn.modelCalls.filter((call) => call.kind === 'model' && !call.failed)

  const echoes: Echo[] = []
  // By agent, not by run: code agents often open a span of their own for each step.
  for (const calls of groupBy(replies, (call) => call.agent).values()) {
    let last: { echo: Echo; said: string; heard: string; end: number } | undefined
    for (const call of calls) {
      const text = call.finishReason === 'tools' ? '' : textOf(call, 'assistant')
      const [said, heard] = [normaliseResult(CODE.exec(text)?.[0] ?? text), normaliseResult(textOf(call, 'user'))]
      // The first call hears the task, and the later ones what came of the last reply.
      const nothingNew = heard === last?.heard || heard === '' || (last?.echo.calls.length === 1 && call.resumed)
      const repeated =
        last && said === last.said && nothingNew && call.startTime >= last.end - CLOCK_SLACK_MS ? last.echo : undefined
      const echo = repeated ?? { calls: [call], text }
      if (repeated) repeated.calls.push(call)
      else if (text.length >= MIN_LENGTH || CODE.test(text)) echoes.push(echo)
      last = { echo, said, heard, end: endTimeOf(call) }
    }
  }
  return echoes.filter((echo) => echo.calls.length > 1)
}
