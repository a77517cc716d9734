import type { Message, ToolCall } from './turn.ts'

/** What was said and done in a turn, with its place in its session. */
export interface Transcript {
  question: Passage | null
  answer: Passage | null
  /** Each of these is in order of position. */
  messages: (Omit<Message, 'text'> & { text: Passage })[]
  calls: TranscriptCall[]
  /** How many turns the session had before it, and the last few of them, oldest first. */
  turnsBefore: number
  before: Neighbour[]
  next: Neighbour | null
}

export type TranscriptCall = Pick<ToolCall, 'callId' | 'spanId' | 'position' | 'agent' | 'tool' | 'failed' | 'error'> &
  Record<'arguments' | 'result', Passage | null>

/** A text that may be too long to fetch. The length and the digest are those of the whole. */
export interface Passage {
  start: string
  /** Its last characters. */
  end: string
  length: number
  digest: string
}

export interface Neighbour {
  turnId: string
  startTime: number
  question: string | null
  answer: string | null
  tools: string[]
}

/** In characters, but for `before`. A turn's calls share `all`, and so do its messages. */
export const TRANSCRIPT_LIMITS = { start: 24_000, least: 400, end: 400, all: 4_000_000, neighbour: 2000, before: 3 }

/** How much of the start is read of each of so many texts. */
export function passageLength(among: number): number {
  const { least, start, all } = TRANSCRIPT_LIMITS
  return Math.max(least, Math.min(start, Math.floor(all / among)))
}
