import type { TurnFeatures } from '../../store/features.ts'
import { excerpt } from '../../store/format.ts'
import type { Picked } from '../../store/investigations.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { askedAgain } from './picks/asked-again.ts'
import { outliers } from './picks/outliers.ts'
import { rareTools } from './picks/rare-tools.ts'
import { disliked, watched } from './picks/requested.ts'
import { retries } from './picks/retries.ts'
import { shareOut } from './picks/share-out.ts'
import { slow } from './picks/slow.ts'
import { type Suggestion, strongestFirst } from './picks/suggestion.ts'

export interface Choice {
  turnId: string
  picked: Picked
  /** For the model and for people, such as "It took 41 s, 6 times the agent's usual". It quotes no message, only a label's note. */
  why: string
  /** The start of what the turn was asked. */
  question: string | null
}

export interface PickRequest {
  project: string
  /** Only the turns of this agent. */
  agent?: string | undefined
  /**
   * Only the turns that arrived after this, or whose thumbs-down or repeated question did.
   * Earlier ones still show what is usual.
   */
  arrivedAfter: number
  /** Those that other jobs are about to read. */
  except: Set<string>
  count: number
  /** Each gives those of these turns that could be a case of one watch. */
  watches: { text: string; narrow(turnIds: string[]): Promise<string[]> }[]
  /** The same seed gives the same random share. */
  seed: string
}

/** How many of the latest turns are looked at. */
const WINDOW = 3000
const QUESTION_LENGTH = 160

/** `toRead` has at most `count` turns. `leads` are a few more for a hunt: near misses of the loop and slowness rules. */
export async function pickTurns(
  telemetry: Telemetry,
  request: PickRequest,
): Promise<{ toRead: Choice[]; leads: Choice[] }> {
  const { project, agent, arrivedAfter } = request
  return pickAmong(await telemetry.history.features({ project, agent, arrivedAfter, limit: WINDOW }), request)
}

/** `turns` are in the order in which they began. */
export async function pickAmong(
  turns: TurnFeatures[],
  { arrivedAfter, except, count, watches, seed }: Omit<PickRequest, 'project' | 'agent'>,
): Promise<{ toRead: Choice[]; leads: Choice[] }> {
  const isUnread = (turn: TurnFeatures): boolean => !turn.read && !except.has(turn.turnId)
  const isOpen = ({ turn, knownAt = 0 }: Suggestion): boolean =>
    isUnread(turn) && Math.max(turn.arrivedAt, knownAt) > arrivedAfter
  const unflagged = (suggestions: Suggestion[]): Suggestion[] =>
    strongestFirst(suggestions.filter((suggestion) => isOpen(suggestion) && !suggestion.turn.flagged))
  const fresh = turns.filter((turn) => isUnread(turn) && turn.arrivedAt > arrivedAfter)

  const { toRead, leads } = shareOut({
    count,
    seed,
    pool: fresh.filter((turn) => !turn.flagged),
    watched: await watched(fresh, watches),
    disliked: strongestFirst(disliked(turns).filter(isOpen)),
    suspected: [askedAgain, rareTools, outliers].map((reason) => unflagged(reason(turns))),
    nearMisses: [retries, slow].map((reason) => unflagged(reason(turns))),
  })
  return { toRead: toRead.map(asChoice), leads: leads.map(asChoice) }
}

function asChoice({ turn, picked, why }: Suggestion): Choice {
  return { turnId: turn.turnId, picked, why, question: excerpt(turn.question ?? '', QUESTION_LENGTH) || null }
}
