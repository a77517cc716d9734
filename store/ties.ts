import type { Json } from './json.ts'
import type { Span } from './span.ts'

/** What one trace offers for joining it with others. It is small, so that many can be weighed without their spans. */
export interface Tie<Clues = Json> {
  traceId: string
  startTime: number
  /** Traces that share one may belong together. */
  keys: string[]
  clues: Clues
}

export interface Place {
  /** The id of one of the turn's traces. */
  turnId: string
  /**
   * Traces whose places depend on each other have the same, and are always weighed together. It is their session's id
   * if they name none. If it is one of their keys, it finds them however long ago they were.
   */
  circle: string
  /** The user has gone on to the next turn. */
  isOver: boolean
}

/** Says which traces make up a turn. Both are pure. */
export interface Joiner {
  /** Null for a trace that is a turn by itself, as most are. */
  tieOf(spans: [Span, ...Span[]]): Tie | null
  place(ties: Tie[]): Map<string, Place>
}

/** Traces that only their keys connect are joined across this long a pause at most. */
export const MAX_PAUSE_MS: number = 24 * 3_600_000
