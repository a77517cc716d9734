import type { Case } from '../case.ts'
import type { Part, Workbench } from '../workbench.ts'
import type { PromptText, Replay, Target } from './target.ts'

export interface Replayer extends Part {
  /** Throws a `Refusal` if no case could be replayed against it, as with no model. It calls nothing. */
  vet(target: Target): void
  /** Resolves once its trace has been scanned. It rejects only when the signal aborts. */
  replay(replayed: Case, target: Target, prompt: PromptText | undefined, signal: AbortSignal): Promise<Replay>
}

export async function openReplayer(_bench: Workbench, _options: ReplayOptions): Promise<Replayer> {
  return { tools: [] } as unknown as Replayer
}

/** What only the wiring can give. */
export type ReplayOptions = Record<string, never>
