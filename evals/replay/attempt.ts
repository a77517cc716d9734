import type { Case } from '../case.ts'
import type { PromptText, Replay } from './target.ts'

/** One go at a case, as each kind of target is given it. */
export interface Attempt {
  replayed: Case
  prompt: PromptText | undefined
  traceId: string
  signal: AbortSignal
}

/** What a target knows first hand. The rest of a replay is read from its trace. */
export type Outcome = Pick<Replay, 'ended' | 'note' | 'output' | 'steps' | 'durationMs'> &
  Partial<Pick<Replay, 'divergence' | 'unchecked' | 'toolCalls'>>

/** Whose rule settings hold. */
export function projectOf({ source }: Case): string {
  return source?.project ?? 'default'
}
