import type { Picked } from '../../store/investigations.ts'
import type { Telemetry } from '../../store/telemetry.ts'

export interface Choice {
  turnId: string
  picked: Picked
  /** For the model and for people, such as "It took 41 s, 6 times the agent's usual". It quotes no message. */
  why: string
  /** The start of what the turn was asked. */
  question: string | null
}

export interface PickRequest {
  project: string
  /** Only the turns of this agent. */
  agent?: string | undefined
  /** Only the turns that arrived after this. Earlier ones still show what is usual. */
  arrivedAfter: number
  /** Those that other jobs are about to read. */
  except: Set<string>
  count: number
  /** Each gives those of these turns that could be a case of one watch. */
  watches: { text: string; narrow(turnIds: string[]): Promise<string[]> }[]
  /** The same seed gives the same random share. */
  seed: string
}

/** `toRead` has at most `count` turns. `leads` are a few more for a hunt: near misses of the loop and slowness rules. */
export async function pickTurns(
  _telemetry: Telemetry,
  _request: PickRequest,
): Promise<{ toRead: Choice[]; leads: Choice[] }> {
  return { toRead: [], leads: [] }
}
