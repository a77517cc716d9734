import type { JsonObject } from '../../store/json.ts'

/** One model behind one wire protocol. */
export interface Provider {
  /** As OpenTelemetry names it, such as `anthropic`. */
  vendor: string
  model: string
  /** Always resolves, after its own retries: a failure is a way for a reply to stop. */
  respond(prompt: Prompt, io: { signal: AbortSignal; onDraft?(draft: Draft): void }): Promise<Reply>
}

export interface Prompt {
  /** Never holds anything that came from a trace. */
  system: string
  /** Begins with a user's message. Each call is followed by its result before anything else. Roles can repeat. */
  messages: Message[]
  tools: ToolSpec[]
  maxOutputTokens: number
  /** Equal for prompts that continue each other. Without it, the prompt is not worth caching. */
  cacheKey?: string | undefined
}

export type Message = UserMessage | AssistantMessage | ToolMessage

export interface UserMessage {
  role: 'user'
  text: string
  /** Who wrote it, if not the person. To a provider all are the same. */
  from?: 'harness' | 'memory' | undefined
}

export interface AssistantMessage {
  role: 'assistant'
  /** It may be empty, also where there are no calls. */
  text: string
  calls: Call[]
  /** The reply's `native`, given back only while all that came before it is unchanged. */
  native?: unknown
}

export interface ToolMessage {
  role: 'tool'
  callId: string
  tool: string
  text: string
  failed: boolean
}

export interface Call {
  /** Never empty. Another provider may have made it, if the model was changed within a chat. */
  id: string
  tool: string
  /** As the model wrote them, so not always JSON. */
  arguments: string
}

export interface ToolSpec {
  name: string
  description: string
  /** A JSON Schema of an object, which may have optional properties. */
  parameters: JsonObject
}

/** All of the reply so far. It starts again when the call is retried. */
export interface Draft {
  text: string
  calls: Pick<Call, 'tool' | 'arguments'>[]
}

export interface Reply {
  text: string
  /** Its reasoning, where the provider shows any. Some models write their notes between calls here. */
  thoughts: string
  calls: Call[]
  /** `overflow`: the prompt did not fit. Calls are run only on `tools`. */
  stop: 'end' | 'tools' | 'length' | 'refusal' | 'overflow' | 'error' | 'aborted'
  /** For `overflow` and `error`: the cause and the fix, for a person. It never holds a key. */
  error?: string | undefined
  /** Something that the person should know although the call worked, such as a prompt that was cut. */
  warning?: string | undefined
  /** Input includes what was read from and written to the cache. Null where the server did not say. */
  usage: { input: number; cacheRead: number; cacheWrite: number; output: number } | null
  /** The attempts that the provider began to answer and that gave no reply. It may bill for them. */
  brokenAttempts?: number
  /** JSON that the provider needs back untouched, such as signed reasoning. */
  native?: unknown
}
