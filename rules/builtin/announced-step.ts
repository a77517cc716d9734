import { excerpt } from '../../store/format.ts'
import { answerSpanId, endsByTool, ofAgent, ownModelCalls } from '../answer.ts'
import { defineRule, type Rule } from '../rule.ts'

const ANNOUNCEMENT =
  /\b(?:let me|let's|i'll|i will|i'm going to|i am going to|i need to)(?: (?:now|just|first|quickly|also|go ahead and|proceed to|proceed with|start by|try to))* (?:check|look|search|find|fetch|get|pull|retriev|quer|read|open|run|call|try|verif|process|issu|submit|start|creat|updat|chang|cancel|book|refund|send|fix|edit|writ|appl|calculat|investigat|patch|transfer|connect you|examin|inspect|review|analy[sz]|implement|delet|remov|add |install|test|do (?:that|this|it))\w*/i
/** The next move is the user's, or it is a promise for later. */
const NOT_NOW =
  /\?|\b(?:if|once|when|whenever|after|as soon as|please (?!hold|wait)|let me know|get back|tomorrow|later|next time|within|tell me|send me|give me(?! a (?:sec|mo|min))|say the word|just (?:ask|say))\b|["”`]$/i
/** It says that the step is under way. */
const UNDER_WAY =
  /\b(?:while I|a (?:second|sec|moment|minute) to)\b|(?:^|\bI'm |\bI am )(?:now )?(?:checking|looking (?:up|into)|searching|fetching|pulling up|retrieving)\b[^,;]*(?:now\W*|\.\.\.|…)$|^hold on, I'm \w+ing/i
const PLEASE_WAIT =
  /^(?:(?:just )?(?:one|a) (?:moment|second|sec|minute)|(?:please )?(?:hold|wait|bear with)|hang on|this (?:may|will|might) take)/i

export const announcedStep: Rule = defineRule({
  id: 'announced-step',
  summary: 'The agent says what it will do next, and the turn ends there.',
  advice:
    'A reply without a tool call ends the turn. Tell the model to make the call in the same reply, or end turns ' +
    'only through a finishing tool.',
  severity: 'medium',
  needs: ['answers'],
  options: {},

  *check(turn) {
    if (turn.cutShort) return
    const last = ownModelCalls(turn).at(-1)
    if (!turn.output || last?.finishReason === 'length' || (last?.finishReason === 'tools' && endsByTool(turn))) return
    // A tool that ran after the reply may be the very step.
    const answer = turn.messages.findLast((message) => message.role === 'assistant')
    if (turn.toolCalls.some((call) => call.position > (answer?.position ?? 0))) return

    const sentences = turn.output
      .slice(-600)
      .replaceAll('’', "'")
      .trim()
      .split(/(?<=[.!?…])\s+|\n+/)
    const closing = sentences.findLast((sentence) => UNDER_WAY.test(sentence) || !PLEASE_WAIT.test(sentence)) ?? ''
    // "Let me check: it has shipped" goes on to deliver.
    if (
      !(ANNOUNCEMENT.test(closing) || UNDER_WAY.test(closing)) ||
      /:\s*\S/.test(closing) ||
      sentences.slice(-3).some((sentence) => NOT_NOW.test(sentence))
    )
      return
    yield {
      groupBy: [turn.agent ?? ''],
      title: `Turns${ofAgent(turn)} announce a step and then stop`,
      message: `The turn ended on "${excerpt(closing, 120)}", and no call followed`,
      spanIds: [answerSpanId(turn)],
    }
  },
})
