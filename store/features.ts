export interface FeatureQuery {
  project: string
  agent?: string | undefined
  limit: number
  /** Turns that arrived earlier only show what is usual, so less is read of them. */
  arrivedAfter: number
}

/** What can be told of a turn without reading it. */
export interface TurnFeatures {
  turnId: string
  sessionId: string
  agent: string | null
  arrivedAt: number
  startTime: number
  durationMs: number | null
  inputTokens: number | null
  outputTokens: number | null
  costUsd: number | null
  modelCalls: number
  modelMs: number | null
  toolCalls: number
  /** The first `FEATURE_LIMITS.calls`, in order. */
  calls: CallFeatures[]
  /** The start of what the user said first, and of each thing that they said to a reply within the turn. */
  question: string | null
  followUps: string[]
  /** The turn went on after a reply, so its duration includes a person's time. */
  resumed: boolean
  answerLength: number | null
  /** It has a finding of medium or high severity. */
  flagged: boolean
  /** A model has been given it to read. */
  read: boolean
  /** Of the latest label that calls it bad. */
  dislikedAt: number | null
  dislikeNote: string | null
}

export interface CallFeatures {
  tool: string
  durationMs: number | null
  failed: boolean | null
  /** These two are read only for a call that failed, and for a tool that a new turn called more than once. */
  argumentsDigest: string | null
  /** Null also for a result of more than `FEATURE_LIMITS.result` characters. */
  shortResult: string | null
}

/** Calls and follow-ups are counted by turn, and the others in characters. */
export const FEATURE_LIMITS = { calls: 100, followUps: 30, message: 400, result: 200 }
