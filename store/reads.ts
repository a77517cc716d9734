import type { Finding, MarkedFinding } from './finding.ts'
import type { Label } from './labels.ts'
import type { Span } from './span.ts'
import type { Message, ModelCall, SpanOutline, ToolCall, TurnSummary } from './turn.ts'

export interface Reads {
  projects(): Promise<ProjectSummary[]>
  turn(traceId: string): Promise<TurnDetail | null>
  /** Resolves once all that is stored of these traces has been scanned, or the signal aborts. */
  untilScanned(traceIds: string[], signal: AbortSignal): Promise<void>
  toolCall(traceId: string, callId: string): Promise<StoredToolCall | null>
  /** The messages and calls that match the most of the patterns: up to one more than `MAX_MATCHES`. */
  matches(query: MatchQuery): Promise<Match[]>
  /** With its log records among its events. A log record is its own event. */
  span(traceId: string, spanId: string): Promise<Span | null>
  /** The id of its turn, if that turn's calls are not those of its spans, each read alone. */
  retoldTurn(traceId: string): Promise<string | null>
  /** The spans and log records of each of these turns. The first is of the trace that names it. */
  spansOfTurns(turnIds: string[]): Promise<[Span, ...Span[]][]>
  /** Those of these ids that name anything. */
  existing(ids: string[]): Promise<Known[]>
  /** Every finding, with the turns in order of time. */
  findings(): Promise<Finding[]>
}

/** A turn may be asked for the moment that its spans are sent. So long it is waited for. */
export const ARRIVAL_MS = 2000

export interface ProjectSummary {
  project: string
  turns: number
  /** Traces with no agent, model or tool span. */
  otherTraces: number
  spans: number
}

/** A turn without its payloads. A text that was cut ends in an ellipsis, and its digest is that of the whole. */
export interface TurnDetail {
  turn: TurnSummary
  messages: (Message & { cut: boolean; digest: string })[]
  modelCalls: Omit<ModelCall, 'scope'>[]
  toolCalls: (StoredToolCall & Record<'argumentsDigest' | 'resultDigest', string | null>)[]
  spans: SpanOutline[]
  findings: (MarkedFinding & { muted: boolean })[]
  labels: Label[]
}

export type StoredToolCall = Omit<ToolCall, 'scope' | 'episode' | 'resultSize' | 'resultIsData'>

/** In characters. A turn's messages share a budget, so each is cut shorter where there are very many. */
export const PREVIEW = { call: 200, message: 4000, allMessages: 1_000_000 }

export interface MatchQuery {
  turnIds: string[]
  patterns: string[]
  /** Also look at the spans' names and status messages. */
  inSpans: boolean
}

/** A message has a position, a model call an id, a tool call both, and a mere span neither. */
export interface Match {
  turnId: string
  spanId: string
  callId: string | null
  position: number | null
}

export const MAX_MATCHES = 5000

export interface Known {
  kind: 'turn' | 'session' | 'user' | 'issue' | 'finding' | 'call' | 'span'
  id: string
  /** For what lies within a turn. */
  turnId: string | null
}
