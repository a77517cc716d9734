import { z } from 'zod'
import type { Message } from '../../agent/harness/provider.ts'
import { decodeJson, isObject, type Json } from '../../store/json.ts'
import { rootSpanIdOf } from '../../store/replays.ts'
import type { Attempt } from './attempt.ts'
import { messagesOf } from './messages.ts'

// What the user's own agent is sent and what it gives back, by HTTP and as a command alike.

export const MAX_ANSWER_BYTES = 4 * 2 ** 20
export const TOO_LARGE = `Its answer is over ${MAX_ANSWER_BYTES / 2 ** 20} MiB.`

export const agentRunSchema = z.strictObject({
  ended: z.enum(['answered', 'unfinished', 'error']),
  text: z.string().describe('Its answer, or else why there is none'),
  durationMs: z.number().min(0).max(86_400_000),
})

/** How a call of the agent went, as its caller saw it. */
export type AgentRun = z.output<typeof agentRunSchema>
export type AgentReply = Omit<AgentRun, 'durationMs'>

export async function timed(call: () => Promise<AgentReply>): Promise<AgentRun> {
  const began = performance.now()
  return { ...(await call()), durationMs: performance.now() - began }
}

export function traceparentOf(traceId: string): string {
  return `00-${traceId}-${rootSpanIdOf(traceId)}-01`
}

export function requestOf({ replayed: { id, input, history }, prompt }: Attempt): string {
  return JSON.stringify({ case: id, input, history: messagesOf(history).map(asChat), prompt: prompt?.text })
}

/** As Chat Completions has them, which most frameworks take as they are. */
function asChat(message: Message): object {
  const { role, text: content } = message
  if (role === 'user') return { role: message.from ? 'system' : role, content }
  if (role === 'tool') return { role, tool_call_id: message.callId, content }
  const calls = message.calls.map(({ id, tool, arguments: given }) => ({
    id,
    type: 'function',
    function: { name: tool, arguments: given },
  }))
  return { role, content, ...(calls.length > 0 && { tool_calls: calls }) }
}

const ANSWER_KEYS = ['output', 'answer', 'text', 'content', 'response', 'reply', 'result', 'message', 'messages']

/** The answer in a body. JSON of any other shape is itself the answer, as it is for an agent that answers in JSON. */
export function answerIn(body: string): string {
  const value = decodeJson(body)
  if (isObject(value) && typeof value.output === 'object' && value.output && textIn(value.output) === undefined)
    return JSON.stringify(value.output)
  return ((Array.isArray(value) && !isConversation(value) ? undefined : textIn(value)) ?? body).trim()
}

function isConversation(items: Json[]): boolean {
  return items.length > 0 && items.every((item) => isObject(item) && 'role' in item)
}

function textIn(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value
  if (isObject(value)) {
    const inner = [[value.choices].flat()[0], ...ANSWER_KEYS.map((key) => value[key])]
    return inner.map(textIn).find((text) => text !== undefined)
  }
  if (!Array.isArray(value)) return undefined
  const objects = value.filter(isObject)
  if (objects.some(({ role }) => role)) return textIn(objects.findLast(({ role }) => role === 'assistant'))
  const texts = objects.flatMap(({ type, text }) =>
    /text$/.test(String(type)) && typeof text === 'string' ? text : [],
  )
  return texts.length > 0 ? texts.join('') : undefined
}
