import type {
  Cursor,
  Excerpt,
  ListedSession,
  SessionCounts,
  SessionPage,
  SessionQuery,
  SessionSort,
  SessionSummary,
  Snapshot,
  SortKey,
} from './sessions.ts'
import { excerptOf } from './text-search.ts'

// Making a page of the session list from what either database has found.

/** Two numbers that fall along the list. What is unknown counts as -1, and so comes last. */
export const ORDERS: Record<SessionSort, [major: string, minor: string]> = {
  flagged: ['worst', 'active'],
  newest: ['active', '0'],
  oldest: ['-active', '0'],
  slowest: ['slowest_turn_ms', 'active'],
  costliest: ['session_cost', 'active'],
  longest: ['turns', 'active'],
}

export type Moment = Omit<Snapshot, keyof SessionCounts>

/** Where a page's sessions stand in the list, and how many there are on the cursor's side. */
export type Places = SessionCounts & { beyond: number; keys: SortKey[] }

type Named = Pick<ListedSession, 'project' | 'sessionId'>
/** `key` is the last part of its `SortKey`. */
export type Pointer = Named & Pick<ListedSession, 'slowestTurnMs' | 'matchingTurnId' | 'sharesId'> & { key: string }
export type FoundText = Named & Omit<Excerpt, 'parts'> & { text: string }
export type SessionExcerpt = Named & { excerpt: Excerpt }

export function pageOf(
  { cursor, sort }: SessionQuery,
  moment: Moment,
  { total, flagged, beyond, keys }: Places,
  sessions: ListedSession[],
): SessionPage {
  const snapshot = { total, flagged, ...moment }
  const preceding = cursor?.side === 'before' ? beyond - keys.length : total - beyond
  const cursorAt = (side: Cursor['side'], key?: SortKey): Cursor | null => (key ? { snapshot, sort, side, key } : null)
  return {
    sessions,
    total,
    flagged,
    preceding,
    previous: preceding > 0 ? cursorAt('before', keys[0]) : null,
    next: preceding + keys.length < total ? cursorAt('after', keys.at(-1)) : null,
    snapshot,
  }
}

export function describePlaces(
  keys: SortKey[],
  pointers: Pointer[],
  summaries: SessionSummary[],
  excerpts: SessionExcerpt[],
): ListedSession[] {
  return keys
    .flatMap(([, , tie]) => pointers.filter(({ key }) => key === tie))
    .flatMap(({ key: _, project, sessionId, ...pointer }) => {
      const isIt = (other: Named): boolean => other.project === project && other.sessionId === sessionId
      const excerpt = excerpts.find(isIt)?.excerpt ?? null
      return summaries.filter(isIt).map((summary) => ({ ...summary, ...pointer, excerpt }))
    })
}

export function withExcerpts(texts: FoundText[], patterns: string[]): SessionExcerpt[] {
  return texts.map(({ project, sessionId, text, ...place }) => ({
    project,
    sessionId,
    excerpt: { ...place, parts: excerptOf(text, patterns, place.tool !== null) },
  }))
}
