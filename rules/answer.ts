import { excerpt } from '../store/format.ts'
import { groupBy } from '../store/group.ts'
import type { ModelCall, Turn } from '../store/turn.ts'
import { wordsOf } from './tool-names.ts'

/** The model calls that speak to the user, as opposed to those of sub-agents that a tool started. */
export function ownModelCalls(turn: Turn): ModelCall[] {
  const children = groupBy(turn.spans, (span) => span.parentSpanId)
  const outside = new Set<string | null>([null])
  for (const spanId of outside) {
    for (const child of children.get(spanId) ?? []) if (child.kind !== 'tool') outside.add(child.spanId)
  }
  return turn.modelCalls.filter((call) => call.kind === 'model' && outside.has(call.spanId))
}

/** The span that gave the turn's answer. */
export function answerSpanId(turn: Turn): string {
  return turn.messages.findLast((message) => message.role === 'assistant')?.spanId ?? turn.topSpanId
}

/** Some agents answer, or hand the user on, by calling a tool. They rightly say nothing after that. */
export function endsByTool(turn: Turn): boolean {
  const last = turn.unrunCalls.at(-1) ?? turn.toolCalls.at(-1)
  const name = wordsOf(last?.tool ?? '').join(' ')
  return /\b(final|finish|done|complet\w+|submit|answer|respond|reply|hand ?off|transfer to|escalate|(send|post) message|ask)\b/.test(
    name,
  )
}

/** Rules read answers by English wording, and must not take another language for silence. */
export function isEnglish(text: string): boolean {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? []
  const common = words.filter((word) =>
    /^(the|is|are|your|you|it|has|have|been|and|of|to|for|with|that|this|here|all|done|ok|okay|sure|success\w*|\w{2,}ed)$/.test(
      word,
    ),
  )
  return common.length > 0 && common.length >= words.length / 8
}

/** " of shop", or nothing for an agent with no name. */
export function ofAgent(turn: Pick<Turn, 'agent'>): string {
  return turn.agent ? ` of ${excerpt(turn.agent)}` : ''
}
