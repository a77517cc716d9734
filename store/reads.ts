import type { Finding, MarkedFinding } from './finding.ts'
import type { Span } from './span.ts'
import type { Message, ModelCall, SpanOutline, ToolCall, TurnSummary } from './turn.ts'

export interface Reads {
  projects(): Promise<ProjectSummary[]>
  turn(traceId: string): Promise<TurnDetail | null>
  span(traceId: string, spanId: string): Promise<Span | null>
  /** The spans of each of these turns, whole, in no order. */
  spansOfTurns(turnIds: string[]): Promise<[Span, ...Span[]][]>
  /** Every finding, with the turns in order of time. */
  findings(): Promise<Finding[]>
}

export interface ProjectSummary {
  project: string
  turns: number
  /** Traces with no agent, model or tool span. */
  otherTraces: number
  spans: number
}

/** Long texts are cut at `PREVIEW_LENGTH` characters, and end in an ellipsis. The span has them whole. */
export interface TurnDetail {
  turn: TurnSummary
  messages: Message[]
  modelCalls: Omit<ModelCall, 'scope' | 'resumed'>[]
  toolCalls: Omit<ToolCall, 'scope' | 'episode'>[]
  spans: SpanOutline[]
  findings: MarkedFinding[]
}

export const PREVIEW_LENGTH = 4000
