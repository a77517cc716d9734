import type { Gap } from '../../store/history.ts'
import type { Json } from '../../store/json.ts'
import type { Span, SpanKind } from '../../store/span.ts'
import type { CutShort, FinishReason, Role, Usage } from '../../store/turn.ts'

/** One dialect of span attributes. Pure, and asked about every span: it says nothing of those that are not its own. */
export interface Convention {
  id: string
  /** Must be cheap, since it runs before the span is stored. */
  kind(span: Span): SpanKind | undefined
  /** `kind` is what all the conventions together made of the span. */
  read(span: Span, kind: SpanKind): SpanFacts
  /** The keys that hold content, ids or outcomes, as opposed to settings that turns can be compared by. */
  notSettings: RegExp
  /** What a sender of this dialect switches on to close a gap in its telemetry. */
  remedies: Partial<Record<Gap, string>>
}

/** What a span tells, in no dialect. The first convention to supply a field wins. */
export interface SpanFacts {
  sessionId?: string
  userId?: string
  agent?: string
  /** Set when the span failed, if only to the empty string. */
  error?: string
  cutShort?: CutShort
  /** The sender marks every tool call that fails, so what a result says is never read as a failure or a wait. */
  resultsAreData?: true

  /** This model call sums up the history for the harness. It is no part of the conversation. */
  isCheckpoint?: true

  responseModel?: string
  requestModel?: string
  provider?: string
  /** One field, so that counts are never blended across dialects. */
  usage?: Usage
  costUsd?: number
  finishReason?: FinishReason
  input?: Part[]
  output?: Part[]
  /** As sent, since every model call repeats them: `readToolDefinitions` reads each text once. */
  toolDefinitions?: Json
  /** The input and output of an agent or step, where they are not a conversation. */
  rawInput?: string
  rawOutput?: string

  tool?: string
  toolCallId?: string
  arguments?: string
  result?: string
}

/** A conversation is a flat list of these, however its dialect nests them in messages. */
export type Part = TextPart | CallPart | ResultPart

export interface TextPart {
  type: 'text'
  role: Role
  text: string
}

export interface CallPart {
  type: 'call'
  id: string | undefined
  tool: string
  arguments: string | undefined
}

export interface ResultPart {
  type: 'result'
  id: string | undefined
  tool: string | undefined
  text: string
  failed: boolean
}
