import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import { answerSpanId, isEnglish, ownModelCalls } from '../answer.ts'
import { errorShape } from '../error-shape.ts'
import { defineRule, type Rule } from '../rule.ts'
import { onlyReads, wordsOf } from '../tool-names.ts'

/** Courtesies that sound like an admission and are none. */
const COURTESY =
  /\b(?:no|any|without|other|further|more)(?: \w+)? (?:problems?|issues?|errors?|trouble)\b|\b(?:don't|do not|won't|will not) (?:hesitate|worry|forget|need|have to|be charged)\b|\bif [^.!?]*/gi
const ADMISSION =
  /\b(?:sorry|apolog\w+|unfortunately|unable|cannot|fail\w*|errors?|problems?|issues?|trouble|difficult\w*|unavailable|unreachable|unsuccessful|impossible|invalid|insufficient|declined|denied|rejected|refused|expired|down|offline|wrong|time[d ]*out|try again|no such|no longer|not|never)\b|n't\b|\bno \w+(?: \w+)? (?:found|exists?|matches|available|with)\b/i
const CLAIM =
  /\b(?:done|all set|complete|success\w*|(?:has|have|'ve|was|were|is|are) (?:now |been |just )*(?:\w+ed|sent|made|set|paid))\b/i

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
    if (!turn.output || !turn.toolCalls.some((call) => call.failed)) return
    const replies = repliesOf(turn)
    const unreported = failuresThatStood(turn).flatMap((call) => {
      const said = [
        ...replies.filter((reply) => reply.position > call.position).map((reply) => reply.text),
        turn.output ?? '',
      ]
      const text = said.join('\n').replaceAll('’', "'")
      if (!isEnglish(text) || ADMISSION.test(text.replace(COURTESY, '')) || quotesError(text, call)) return []
      const claimed = !onlyReads(call.tool) && CLAIM.test(text)
      // Another tool may have done the job, unless the answer takes credit for this very action.
      const wentOn = turn.toolCalls.some(
        (later) =>
          later.position > call.position &&
          later.failed === false &&
          later.tool !== call.tool &&
          (later.requestedBy === null || later.requestedBy !== call.requestedBy),
      )
      return wentOn && !(claimed && namesAction(text, call)) ? [] : [{ call, claimed }]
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
        message: `${excerpt(call.tool)} failed${call.error ? ` (${excerpt(call.error)})` : ''}, yet the answer was: "${excerpt(turn.output, 120)}"`,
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

function failuresThatStood({ toolCalls }: Turn): ToolCall[] {
  return [...groupBy(toolCalls, (call) => call.tool).values()].flatMap((calls) => {
    const successes = calls.filter((call) => call.failed === false)
    return calls.filter(
      (call) => call.failed && !successes.some((later) => later.position > call.position && mends(later, call)),
    )
  })
}

/** A later success is a second try at the same thing, unless it acts on something else. */
function mends(later: ToolCall, failed: ToolCall): boolean {
  if (later.requestedBy !== null && later.requestedBy === failed.requestedBy) return false
  const mistaken = /not found|no such|unknown|invalid|exist|missing|required/i.test(failed.error ?? '')
  if (onlyReads(failed.tool) || mistaken) return true
  const [before, after] = [failed, later].map((call) => decodeJson(call.arguments ?? ''))
  if (!isObject(before) || !isObject(after)) return true
  const subjects = Object.keys(before).filter((key) =>
    /^(id|to|email|recipient|order)$/.test(wordsOf(key).at(-1) ?? ''),
  )
  return subjects.length === 0 || subjects.some((key) => before[key] === after[key])
}

/** The answer passes on most of what the error said. */
function quotesError(text: string, { error, tool }: ToolCall): boolean {
  const known = new Set(['error', ...wordsOf(tool)])
  const words = wordsOf(error ?? '').filter((word) => word.length > 3 && !known.has(word) && !/\d/.test(word))
  const said = new Set(wordsOf(text))
  return words.length > 1 && words.filter((word) => said.has(word)).length >= words.length * 0.6
}

function namesAction(text: string, { tool }: ToolCall): boolean {
  const said = wordsOf(text)
  return wordsOf(tool).some((word) => word.length > 3 && said.some((other) => other.startsWith(word.replace(/e$/, ''))))
}
