import type { Gap } from '../../store/history.ts'
import type { Json } from '../../store/json.ts'
import type { Span, SpanKind } from '../../store/span.ts'
import type { CutShort, FinishReason, Role, Usage } from '../../store/turn.ts'

/** One dialect of span attributes. Pure. It may be asked about any span, and says nothing of those that are not its own. */
export interface Convention {
  id: string
  /** It is asked only about log records, spans with events, and spans whose scope, name or a key of which matches this. */
  marks?: RegExp
  /** Must be cheap, since it runs before the span is stored. */
  kind(span: Span): SpanKind | undefined
  /** Puts right what its sender writes under another dialect's keys, before this and the later conventions read the span. */
  mend?(span: Span): Span
  /** `kind` is what all the conventions together made of the span. */
  read(span: Span, kind: SpanKind): SpanFacts
  /** Only for a sender that spreads a turn over traces or loose log records. Must be cheap for a log record. */
  partInTurn?(record: Span): PartInTurn | undefined
  /**
   * What only several of a turn's records tell together, such as the calls in its logs. It is given all the spans and
   * log records of every turn, in no order, and answers in order of time.
   */
  tell?(records: Span[]): Told[]
  /** The keys that hold content, ids or outcomes, as opposed to settings that turns can be compared by. */
  notSettings: RegExp
  /** What a sender of this dialect switches on to close a gap in its telemetry. */
  remedies: Partial<Record<Gap, string>>
}

export interface PartInTurn {
  conversation: string
  /**
   * A turn has at most one `prompt`, the log record of what the user said, and one trace with a `lead`, a span that shows
   * the start of a turn where there are no logs. A `part` goes to the turn in hand.
   */
  role: 'prompt' | 'lead' | 'part'
  /** The sender's own id of the turn, if it has one. */
  turn?: string | undefined
}

/** A call, a wait, or a prompt, whose `finishReason`, `cutShort` or `error` says that its turn is over. Its facts go before those that a span gives by itself. */
export interface Told {
  /** A span, which is read anew. Or a log record, which is added to the span of the same call, or else stands in for one. */
  by: Span
  kind: 'agent' | 'model' | 'tool' | 'step'
  /** Only for a span of the sender's own workings. It is left out of the turn, and its children move up. */
  isHidden?: true
  /** The record of what it happened within, where that is not its parent as sent. */
  under?: Span | undefined
  /** These three are by default the record's. */
  name?: string | undefined
  startNs?: bigint | undefined
  endNs?: bigint | undefined
  facts: SpanFacts
}

/** What a span tells, in no dialect. The first convention to supply a field wins. */
export interface SpanFacts {
  sessionId?: string
  userId?: string
  agent?: string
  /** Set when the span failed, if only to the empty string. */
  error?: string
  cutShort?: CutShort
  /** What to show in place of the span's name. */
  title?: string
  /** It is a log line or a placeholder sent as a span, and no part of the turn's tree. */
  isMarker?: true
  /** The sender marks every tool call that fails, so what a result says is never read as a failure or a wait. */
  resultsAreData?: true

  /** The harness made this model call for itself, as to sum up the history. It is no part of the conversation. */
  isAside?: true

  /** The provider's id of a model call, by which a log record finds its span. */
  requestId?: string
  /** That of the call which it carries on, where the provider keeps the history. */
  previousRequestId?: string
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
  /** In bytes, where the result itself is withheld. */
  resultSize?: number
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
