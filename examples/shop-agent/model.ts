// Messages have the shape that the GenAI conventions give them, so they go on spans as they are.

export type Arguments = Record<string, unknown>
export type Text = { type: 'text'; content: string }
export type ToolCall = { type: 'tool_call'; id: string; name: string; arguments: Arguments }
export type ToolResponse = { type: 'tool_call_response'; id: string; response: unknown }

export interface Message {
  role: 'user' | 'assistant' | 'tool'
  parts: (Text | ToolCall | ToolResponse)[]
}

export interface ToolDefinition {
  type: 'function'
  name: string
  description: string
  /** A JSON Schema. */
  parameters: object
}

export interface Prompt {
  instructions: string
  tools: ToolDefinition[]
  messages: Message[]
  maxTokens: number
}

export interface Reply {
  id: string
  /** The exact version that answered. */
  model: string
  message: Message
  finishReason: 'stop' | 'tool_call' | 'length'
  /** `input` counts the whole prompt, cached or not. */
  usage: { input: number; cacheRead: number; cacheWrite: number; output: number }
}

/** All that the agent needs of a provider. */
export interface Model {
  provider: string
  name: string
  respond(prompt: Prompt): Promise<Reply>
}

export class RateLimitError extends Error {
  override name = 'RateLimitError'
}

export function textMessage(role: Message['role'], content: string): Message {
  return { role, parts: [{ type: 'text', content }] }
}
