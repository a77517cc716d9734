import type { Message, Turn } from '../turn.ts'

// A turn's input and output are mostly two of its messages, and in a short turn all of them. Those are stored once,
// in the turn's row.

const ofTurn = (end: string, role: string): string => `
  SELECT revision, project, turn_id, ${end}_span_id, ${end}_position, '${role}', ${end} FROM internal.turns WHERE ${end}_position IS NOT NULL`

/** All messages, with the columns of internal.messages. */
export const MESSAGES: string = `(FROM internal.messages UNION ALL ${ofTurn('input', 'user')} UNION ALL ${ofTurn('output', 'assistant')})`

const inputOf = ({ messages, input }: Turn): Message | undefined =>
  messages.find(({ role, text }) => role === 'user' && text === input)
const outputOf = ({ messages, output }: Turn): Message | undefined =>
  messages.find(({ role, text }) => role === 'assistant' && text === output)

export function placesOfEnds(turn: Turn): Record<`${'input' | 'output'}${'SpanId' | 'Position'}`, unknown> {
  const [input, output] = [inputOf(turn), outputOf(turn)]
  return {
    inputSpanId: input?.spanId,
    inputPosition: input?.position,
    outputSpanId: output?.spanId,
    outputPosition: output?.position,
  }
}

export function otherMessages(turn: Turn): Message[] {
  const [input, output] = [inputOf(turn), outputOf(turn)]
  return turn.messages.filter((message) => message !== input && message !== output)
}
