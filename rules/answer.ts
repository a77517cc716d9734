import { excerpt } from '../store/format.ts'
import { groupBy } from '../store/group.ts'
import { decodeJson, isObject, type Json } from '../store/json.ts'
import type { ModelCall, Turn } from '../store/turn.ts'
import { wordsOf } from './tool-names.ts'

/** The model calls that speak to the user, as opposed to those of sub-agents that a tool started. */
export function ownModelCalls(turn: Turn): ModelCall[] {
  const children = groupBy(turn.spans, (span) => span.parentSpanId)
  const outside = new Set<string | null>([null])
  for (const spanId of outside) {
    for (const child of children.get(spanId) ?? []) if (child.kind !== 'tool') outside.add(child.spanId)
  }
  return turn.modelCalls.filter((call) => call.kind === 'model' && !call.isAside && outside.has(call.spanId))
}

/** The span that gave the turn's answer. */
export function answerSpanId(turn: Turn): string {
  return turn.messages.findLast((message) => message.role === 'assistant')?.spanId ?? turn.topSpanId
}

/** Some agents answer, or hand the user on, by calling a tool. They rightly say nothing after that. */
export function endsByTool(turn: Turn): boolean {
  const last = turn.unrunCalls.at(-1) ?? turn.toolCalls.at(-1)
  return canEndTurn(last?.tool ?? '')
}

export function canEndTurn(tool: string): boolean {
  return /\b(final|finish|done|complet\w+|submit|answer|respond|reply|hand ?off|transfer to|escalate|(send|post) message|ask)\b/.test(
    wordsOf(tool).join(' '),
  )
}

/** `submit_order` ends the turn of some agents. These tools are for nothing else. */
export function onlyEndsTurn(tool: string): boolean {
  return /^(finish|done|final (answer|response|result|output)|submit answer|attempt completion)$/.test(
    wordsOf(tool).join(' '),
  )
}

/** The turn's answer, also where it was given as the arguments of a tool. */
export function answerOf(turn: Turn): string {
  if (turn.output || !endsByTool(turn)) return turn.output ?? ''
  return answerInArguments(decodeJson((turn.unrunCalls.at(-1) ?? turn.toolCalls.at(-1))?.arguments ?? ''))
}

export function answerInArguments(given: Json | undefined): string {
  const texts = isObject(given)
    ? Object.entries(given).filter(([key]) => /answer|message|text|result|response|content/i.test(key))
    : []
  return texts.flatMap(([, text]) => (typeof text === 'string' ? text.toWellFormed() : [])).join('\n')
}

/** " of shop", or nothing for an agent with no name. */
export function ofAgent(turn: Pick<Turn, 'agent'>): string {
  return turn.agent ? ` of ${excerpt(turn.agent)}` : ''
}
