import type { Json } from './json.ts'
import type { SpanKind, SpanStatus, Timed } from './span.ts'

/** Input tokens include those read from and written to the cache. */
export interface Usage {
  inputTokens: number | null
  cachedInputTokens: number | null
  cacheWriteTokens: number | null
  outputTokens: number | null
}

interface Call extends Timed {
  /** Unique in the turn: the span's id, or one derived from it for a call that has no span of its own. */
  callId: string
  spanId: string
  /** The name of the nearest agent above the call. */
  agent: string | null
  /** Equal for the calls that one run of one agent made itself, and not through a sub-agent. */
  scope: string
  error: string | null
}

export type FinishReason = 'stop' | 'tools' | 'length' | 'filtered'

export interface ModelCall extends Call, Usage {
  kind: 'model' | 'embedding'
  model: string | null
  provider: string | null
  costUsd: number | null
  failed: boolean
  finishReason: FinishReason | null
  /** The agent had replied earlier in the turn, and this call takes up what the user said to that. */
  resumed: boolean
  /** The harness made it for itself, as for a title or a summary, and it is no part of the conversation. */
  isAside: boolean
}

export interface ToolCall extends Call {
  /** Its place in the turn's transcript, in one sequence with the messages. */
  position: number
  tool: string
  arguments: string | null
  result: string | null
  /** In bytes, where the sender withholds the result and tells only this. */
  resultSize: number | null
  /** Null when neither a span nor a result tells. */
  failed: boolean | null
  /** With `messages`, the call has no span: `spanId` is the model call that asked for it. */
  source: 'span' | 'messages'
  providerCallId: string | null
  /** The `callId` of the model call whose output asked for it. */
  requestedBy: string | null
  /** Changes when the user speaks again within the turn. */
  episode: number
  /** Its sender says that the result is only what was looked up, and tells nothing of how the call itself went. */
  resultIsData: boolean
}

export type Role = 'system' | 'user' | 'assistant' | 'tool'

/** Something said in a turn, once, however often later prompts repeat it. */
export interface Message {
  spanId: string
  position: number
  role: Role
  text: string
}

/** A span without its payload. */
export interface SpanOutline extends Timed {
  traceId: string
  spanId: string
  parentSpanId: string | null
  name: string
  kind: SpanKind
  status: SpanStatus
}

export interface TurnSummary extends Timed, Usage {
  project: string
  turnId: string
  sessionId: string
  userId: string | null
  name: string
  agent: string | null
  /** False for a trace with no agent, model or tool span, which is hidden by default and not scanned. */
  isAgent: boolean
  closed: boolean
  spanCount: number
  costUsd: number | null
  input: string | null
  /** Empty when the turn is known to have given no answer, and null when its answer was not recorded. */
  output: string | null
}

/** Somebody stopped it, its harness ended it at a limit, or it failed. */
export type CutShort = 'cancelled' | 'forced' | 'error'

export interface Turn extends TurnSummary {
  /** The span that names the turn: its root, or else the earliest span whose parent is missing. */
  topSpanId: string
  hasRoot: boolean
  /** Log records or its dialect made its calls and its tree differ from the spans as sent. */
  isRetold: boolean
  /** Set when that span failed, if only to the empty string. */
  error: string | null
  /** Set where its sender says so. Its output is then a notice of that, and no answer of the model's. */
  cutShort: CutShort | null
  /** Each of these is in the order in which things happened. */
  spans: SpanOutline[]
  modelCalls: ModelCall[]
  toolCalls: ToolCall[]
  messages: Message[]
  /** Calls that the model asked for, of which there is neither a span nor a result. */
  unrunCalls: AskedCall[]
  /** The tools that the model was offered, each with the JSON Schemas that it was given for their arguments. */
  offeredTools: Map<string, Json[]>
  /** Equal for turns that begin with the same system prompt. */
  promptId: string | null
  /** What turns can be compared by, such as version, model and tools: each a name, a tab and a value. */
  traits: string[]
  /** The id of the convention that its first call is written in. */
  dialect: string | null
  droppedAttributes: boolean
}

export type AskedCall = Pick<
  ToolCall,
  'callId' | 'spanId' | 'agent' | 'tool' | 'arguments' | 'failed' | 'error' | 'requestedBy'
>

/** The sum of the known values, or null when none is known. */
export function sumKnown(values: (number | null)[]): number | null {
  return values.reduce<number | null>((sum, value) => (value === null ? sum : (sum ?? 0) + value), null)
}

export function tokensOf(usage: Usage): number | null {
  return sumKnown([usage.inputTokens, usage.outputTokens])
}

/** Null when tokens were spent at an unknown price, since a partial sum would pass for the whole. */
export function totalCost(spent: (Usage & { costUsd: number | null })[]): number | null {
  if (spent.some((item) => item.costUsd === null && tokensOf(item))) return null
  return sumKnown(spent.map((item) => item.costUsd))
}
