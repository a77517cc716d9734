import type { Message, ToolSpec } from '../../agent/harness/provider.ts'
import type { Case, Step } from '../case.ts'
import { asText } from './payloads.ts'

export const NO_RESULT = '(This result was not recorded.)'

/** Nine letters and digits, which is all that some APIs take. */
export function callIdAt(index: number): string {
  return `past${String(index).padStart(5, '0')}`
}

/** A call goes with the words just before it, and is followed by its result. */
export function messagesOf(steps: Step[]): Message[] {
  const messages: Message[] = []
  for (const [index, step] of steps.entries()) {
    if (step.role === 'assistant') messages.push({ role: 'assistant', text: step.text, calls: [] })
    else if (step.role !== 'tool')
      messages.push({ role: 'user', text: step.text, from: step.role === 'system' ? 'harness' : undefined })
    else {
      const { tool, result, failed = false } = step
      const call = { id: callIdAt(index), tool, arguments: asText(step.arguments) }
      const last = messages.at(-1)
      if (last?.role === 'assistant') last.calls.push(call)
      else messages.push({ role: 'assistant', text: '', calls: [call] })
      messages.push({ role: 'tool', callId: call.id, tool, text: result === null ? NO_RESULT : asText(result), failed })
    }
  }
  return messages
}

/** The conversation up to and with the input. The APIs want the user to speak first, where some agents greet. */
export function conversationOf({ history, input }: Case): Message[] {
  const messages: Message[] = [...messagesOf(history), { role: 'user', text: input }]
  const opening: Message = { role: 'user', from: 'harness', text: '(The conversation begins.)' }
  return messages[0]?.role === 'user' ? messages : [opening, ...messages]
}

/** Each name once. A case that defines no tools is given those that it called, since the APIs refuse calls without any. */
export function toolsOf({ tools, history, recorded }: Case): ToolSpec[] {
  const called = [...history, ...recorded].flatMap((step) =>
    step.role === 'tool' ? { name: step.tool, description: '', parameters: {} } : [],
  )
  const specs = (tools.length > 0 ? tools : called).map(({ name, description, parameters }) => ({
    name,
    description,
    parameters: { properties: {}, ...parameters, type: 'object' },
  }))
  return [...new Map(specs.map((spec) => [spec.name, spec])).values()]
}
