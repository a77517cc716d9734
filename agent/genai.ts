import type { Attributes } from '@opentelemetry/api'
import { decodeJson } from '../store/json.ts'
import type { Message, Prompt, Reply } from './harness/provider.ts'

// The harness's prompts and replies, in the words of the GenAI conventions.

export function said(role: string, content: string): object {
  return { role, parts: [{ type: 'text', content }] }
}

/** Only the harness speaks in it, and the model can do nothing but reply. */
export function isCheckpoint({ tools, messages }: Prompt): boolean {
  return tools.length === 0 && messages.every((message) => message.role === 'user' && message.from === 'harness')
}

export function requestOf({ system, messages, tools }: Prompt): Record<string, unknown> {
  const isMemory = (message: Message): boolean => message.role === 'user' && message.from === 'memory'
  return {
    system_instructions: [{ type: 'text', content: system }],
    'input.messages': messages.filter((message) => !isMemory(message)).map(messageOf),
    'tool.definitions': tools.map((tool) => ({ type: 'function', ...tool })),
  }
}

export function messageOf(message: Message): object {
  // What the harness says is an instruction, and would otherwise read as the person's next question.
  if (message.role === 'user') return said(message.from ? 'system' : 'user', message.text)
  if (message.role === 'tool')
    return {
      role: 'tool',
      parts: [
        {
          type: 'tool_call_response',
          id: message.callId,
          response: message.text,
          is_error: message.failed || undefined,
        },
      ],
    }
  const calls = message.calls.map(({ id, tool, arguments: given }) => ({
    type: 'tool_call',
    id,
    name: tool,
    arguments: decodeJson(given) ?? given,
  }))
  return { role: 'assistant', parts: [...(message.text ? [{ type: 'text', content: message.text }] : []), ...calls] }
}

const FINISH_REASONS: Partial<Record<Reply['stop'], string>> = {
  end: 'stop',
  tools: 'tool_call',
  length: 'length',
  refusal: 'content_filter',
}

export function usageOf({ usage, stop }: Reply, vendor: string): Attributes {
  // Most compatible servers do not say what came from a cache, and unknown is not 0.
  const cache = vendor === 'openai_compatible' && !usage?.cacheRead ? null : usage
  const reason = FINISH_REASONS[stop]
  return {
    'gen_ai.response.finish_reasons': reason && [reason],
    'gen_ai.usage.input_tokens': usage?.input,
    'gen_ai.usage.cache_read.input_tokens': cache?.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': cache?.cacheWrite,
    'gen_ai.usage.output_tokens': usage?.output,
  }
}
