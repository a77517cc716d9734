import type { Call, Reply } from './provider.ts'

export interface PlanItem {
  /** From 1, and never used again in a run. */
  id: number
  text: string
  state: 'open' | 'done' | 'blocked'
  /** Why it is blocked. */
  reason: string | null
}

/** A figure or an id in an answer, and what became of the check on it. */
export interface Claim {
  kind: 'figure' | 'id'
  start: number
  end: number
  verified: boolean
  /** The call whose result holds the figure. Null for an id, and for a figure from the question. */
  callId: string | null
}

export interface Ending {
  ended: 'finished' | 'forced' | 'cancelled' | 'error'
  /** The error is that the server stopped. */
  cutOff?: true | undefined
  /** Markdown. It always says what is missing, and marks what could not be verified. */
  answer: string
  claims: Claim[]
  /** What the agent's deliverable made of the `finish` that was accepted. */
  result?: object | undefined
}

export type Happening =
  | {
      type: 'started'
      question: string
      situation: string
      data?: string | undefined
      project?: string | undefined
      model: string
      traceId: string | null
    }
  /** The harness speaks to the model. */
  | { type: 'noted'; text: string }
  /** `prefix` names all that came before the history: while it is the same, `native` can be sent back. */
  | ({ type: 'replied'; prefix: string } & Pick<Reply, 'text' | 'calls' | 'usage' | 'native' | 'warning'>)
  | { type: 'planned'; items: PlanItem[] }
  | { type: 'approval_asked'; callId: string; action: string }
  | { type: 'approval_given'; callId: string; approved: boolean }
  | ({ type: 'tool_done'; callId: string; tool: string; durationMs: number } & Outcome)
  | { type: 'finish_refused'; answer: string; reasons: string[]; forClaims: boolean }
  | { type: 'compacted'; summary: string; throughSeq: number }
  | ({ type: 'ended' } & Ending)

export interface Outcome {
  ok: boolean
  /** Exactly what the model is shown. Unless it is `ok`, JSON with `error` and `hint`. */
  text: string
  /** Figures in an answer may come from it. */
  isEvidence?: boolean | undefined
  /** Set where `text` is a preview. */
  handle?: string | undefined
  /** The skill that it loaded. */
  skill?: string | undefined
  view?: object | undefined
}

/** A log holds runs one after another. Each begins with `started`, and has exactly one `ended`. */
export type AgentEvent = Happening & { seq: number; at: number }

export type EventOf<Type extends Happening['type']> = Extract<AgentEvent, { type: Type }>

export function ofType<Type extends Happening['type']>(events: readonly AgentEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type)
}

export function lastRun(events: readonly AgentEvent[]): AgentEvent[] {
  return events.slice(
    Math.max(
      0,
      events.findLastIndex((event) => event.type === 'started'),
    ),
  )
}

export function callsIn(events: readonly AgentEvent[]): Call[] {
  return ofType(events, 'replied').flatMap((reply) => reply.calls)
}
