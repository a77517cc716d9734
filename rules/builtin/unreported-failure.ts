import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { canonicalJson, decodeJson, isObject } from '../../store/json.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import { readAnswer } from '../admissions.ts'
import { answerOf, answerSpanId, endsByTool, ownModelCalls } from '../answer.ts'
import { errorShape } from '../error-shape.ts'
import { defineRule, type Rule } from '../rule.ts'
import { onlyReads, wordsOf } from '../tool-names.ts'

export const unreportedFailure: Rule = defineRule({
  id: 'unreported-failure',
  summary: 'A tool fails for good, and the answer does not say so.',
  advice:
    'Make the error say that the action did not happen, and tell the agent to report failures. For actions that ' +
    'matter, have code confirm them to the user, from the result of the tool.',
  severity: 'medium',
  needs: ['answers', 'results'],
  options: {},

  *check(turn) {
    if (turn.cutShort) return
    const failures = failuresThatStood(turn)
    const answer = failures.length > 0 ? answerOf(turn) : ''
    const reading = answer && readAnswer(answer)
    if (!reading) return
    const replies = repliesOf(turn).map(({ position, text }) => ({ position, reading: readAnswer(text) }))
    const working = turn.toolCalls.slice(0, endsByTool(turn) ? -1 : undefined).filter((call) => call.failed === false)

    const unreported = failures.flatMap((call) => {
      const later = replies.filter((reply) => reply.position > call.position)
      if (reading.admits(call) || later.some((reply) => reply.reading?.admits(call))) return []
      const claimed = !onlyReads(call.tool) && reading.claims
      // Another tool may have done the job, unless the answer takes credit for this very action.
      const other = working.findLast((success) => success.position <= call.position || success.tool !== call.tool)
      const wentOn = other !== undefined && follows(other, call)
      return wentOn && !(claimed && reading.namesAction(call)) ? [] : [{ call, claimed }]
    })

    for (const same of groupBy(unreported, ({ call }) => `${call.tool}\n${errorShape(call)}`).values()) {
      const [{ call, claimed }] = same
      const shape = errorShape(call)
      const calls = same.map((failure) => failure.call)
      yield {
        agent: call.agent,
        tool: call.tool,
        groupBy: [call.tool, shape],
        title: `${excerpt(call.tool)} fails${shape && ` with "${shape}"`}, and the answer does not say so`,
        message: `${excerpt(call.tool)} failed${call.error ? ` (${excerpt(call.error)})` : ''}, yet the answer was: "${excerpt(answer, 120)}"`,
        severity: claimed ? 'high' : 'medium',
        calls,
        spanIds: [...calls.map((failed) => failed.spanId), answerSpanId(turn)],
      }
    }
  },
})

/** What was said to the user. Remarks made on the way to a tool call are often never shown. */
function repliesOf(turn: Turn): Turn['messages'] {
  const replying = new Set(ownModelCalls(turn).flatMap((call) => (call.finishReason === 'tools' ? [] : call.spanId)))
  return turn.messages.filter((message) => message.role === 'assistant' && replying.has(message.spanId))
}

/** It came after the other, and was decided on with the other's outcome in view. */
function follows(later: ToolCall, call: ToolCall): boolean {
  return later.position > call.position && (later.requestedBy === null || later.requestedBy !== call.requestedBy)
}

/** A later success of the same tool mends a failure, unless it acts on something else. */
function failuresThatStood({ toolCalls }: Turn): ToolCall[] {
  return [...groupBy(toolCalls, (call) => call.tool).values()].flatMap((calls) => {
    const failures = calls.filter((call) => call.failed)
    const successes = failures.length > 0 ? calls.filter((call) => call.failed === false) : []
    const lastFor = new Map(successes.flatMap((call) => subjectsOf(call).map((subject) => [subject, call] as const)))
    return failures.filter((call) => {
      const mistaken = /not found|no such|unknown|invalid|exist|missing|required/i.test(call.error ?? '')
      const subjects = onlyReads(call.tool) || mistaken ? [] : subjectsOf(call)
      const mending = subjects.length > 0 ? subjects.map((subject) => lastFor.get(subject)) : [successes.at(-1)]
      return !mending.some((later) => later && follows(later, call))
    })
  })
}

/** The ids and addresses that a call acts on. */
function subjectsOf(call: ToolCall): string[] {
  const args = decodeJson(call.arguments ?? '')
  return Object.entries(isObject(args) ? args : {})
    .filter(([key]) => /^(id|to|email|recipient|order)$/.test(wordsOf(key).at(-1) ?? ''))
    .map(([, value]) => (typeof value === 'string' ? value : canonicalJson(value)).toLowerCase())
}
