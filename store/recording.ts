import type { JsonObject } from './json.ts'

/** A turn's conversation, whole, in no dialect. It holds what the top agent did, and no sub-agent's inner calls. */
export interface Recording {
  /** One for each request of the user's, in order. Most turns have one, and none has fewer. */
  exchanges: Exchange[]
}

export interface Exchange {
  /** Null if it was not recorded. */
  input: string | null
  system: string
  /** The conversation before the input. Null where no prompt tells it. */
  history: Happening[] | null
  /** All that followed the input, the answer too. */
  steps: Happening[]
  /** Empty where the trace has no definitions. */
  tools: ToolDefinition[]
  agent: string | null
  model: string | null
  /** Those that began while it was in hand, sub-agents' too. */
  spanIds: string[]
}

export type Happening =
  | { role: 'system' | 'user' | 'assistant'; text: string }
  | { role: 'tool'; tool: string; arguments: string | null; result: string | null; failed: boolean }

export interface ToolDefinition {
  name: string
  description: string
  schema: JsonObject | undefined
}
