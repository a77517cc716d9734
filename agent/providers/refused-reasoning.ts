import { LRUCache } from 'lru-cache'
import { stableId } from '../../store/ids.ts'
import type { Message } from '../harness/provider.ts'

export interface RefusedReasoning {
  remember(messages: Message[]): void
  /** Later reasoning was signed over a history without the refused, so it holds only while that stays out. */
  leaveOut(messages: Message[]): Message[]
}

export function hasReasoning(message: Message): boolean {
  return 'native' in message && Boolean(message.native)
}

export function withoutReasoning(message: Message): Message {
  return message.role === 'assistant' ? { ...message, native: undefined } : message
}

/** Past the limit, what was met longest ago is forgotten. That costs its chat one more refusal. */
export function refusedReasoning(limit = 10_000): RefusedReasoning {
  const ids = new LRUCache<string, true>({ max: limit })
  const idOf = (message: Message): string => stableId(JSON.stringify(message))
  return {
    remember(messages) {
      for (const message of messages.filter(hasReasoning)) ids.set(idOf(message), true)
    },
    leaveOut: (messages) =>
      messages.map((message) =>
        ids.size > 0 && hasReasoning(message) && ids.get(idOf(message)) ? withoutReasoning(message) : message,
      ),
  }
}
