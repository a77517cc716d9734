import { describePlaces, type Moment, ORDERS, type Places, type Pointer, pageOf } from '../../session-pages.ts'
import type {
  ListedSession,
  SessionCounts,
  SessionFilter,
  SessionPage,
  SessionQuery,
  Snapshot,
  SortKey,
} from '../../sessions.ts'
import { type Bind, built } from '../../statement.ts'
import type { Database } from '../database.ts'
import { inScope, matching, SESSION_KEY } from './matching.ts'
import { readSummaries } from './summaries.ts'
import { readExcerpts } from './texts.ts'

export async function readPage(database: Database, query: SessionQuery, revision: number): Promise<SessionPage> {
  const moment = query.cursor?.snapshot ?? { time: Date.now(), seq: 0, revision }
  const { pointers, ...places } = await readPlaces(database, query, moment)
  return pageOf(query, moment, places, await describe(database, places.keys, pointers, query, moment))
}

type Row = SessionCounts &
  Omit<Pointer, 'sharesId'> & { beyond: number; isBeyond: number; major: number; minor: number }

/** One statement gives the page and the counts, so that a text is searched once. */
async function readPlaces(
  database: Database,
  query: SessionQuery,
  moment: Moment,
): Promise<Places & { pointers: Row[] }> {
  const { cursor, sort, limit } = query
  const backward = cursor?.side === 'before'
  const [major, minor] = ORDERS[sort].map((value) => `toFloat64(ifNull(${value}, -1))`)
  const rows = await database.select<Row>(
    ...built((bind) => {
      const [first, second, tie] = cursor?.key ?? [0, 0, '']
      const exactly = (value: number): string => `toFloat64(${bind(value)})`
      const isBeyond = cursor
        ? `(major, minor, key_) ${backward ? '>' : '<'} (${exactly(first)}, ${exactly(second)}, ${bind(tie)})`
        : '1'
      const direction = backward ? 'ASC' : 'DESC'
      // Those on the other side come last, so that an empty page still has a row with the counts.
      return `
        SELECT project, session_id, slowest_turn_ms, ${major} AS major, ${minor} AS minor, leftPad(hex(key), 16, '0') AS key_,
          ${sort === 'slowest' ? 'coalesce(slowest_turn, matching_turn)' : 'matching_turn'} AS matching_turn_id, ${isBeyond} AS is_beyond,
          count() OVER () AS total, count(worst) OVER () AS flagged, sum(is_beyond) OVER () AS beyond
        FROM ${matching(bind, query, { now: moment.time, asOf: moment })}
        ORDER BY is_beyond DESC, major ${direction}, minor ${direction}, key_ ${direction} LIMIT ${bind(limit)}`
    }),
  )
  const { total = 0, flagged = 0, beyond = 0 } = rows[0] ?? {}
  const pointers = rows.filter(({ isBeyond }) => isBeyond)
  if (backward) pointers.reverse()
  return {
    total,
    flagged,
    beyond,
    pointers,
    keys: pointers.map(({ major, minor, key }): SortKey => [major, minor, key]),
  }
}

/** Turns and texts are fetched for one page of sessions only. */
async function describe(
  database: Database,
  keys: SortKey[],
  rows: Row[],
  query: SessionQuery,
  moment: Moment,
): Promise<ListedSession[]> {
  if (rows.length === 0) return []
  const turns = await database.select<{ project: string; sessionId: string; turnId: string; isShown: number }>(
    ...built(
      (bind) => `
        SELECT project, session_id, turn_id, ${inScope(bind, query, moment)}
          AND leftPad(hex(${SESSION_KEY}), 16, '0') IN ${bind(rows.map(({ key }) => key))} AS is_shown
        FROM internal.turns WHERE session_id IN ${bind(rows.map(({ sessionId }) => sessionId))}`,
    ),
  )
  const turnIds = turns.flatMap(({ turnId, isShown }) => (isShown ? turnId : []))
  const pointers = rows.map(({ key, project, sessionId, slowestTurnMs, matchingTurnId }) => {
    const sharesId = turns.some((turn) => turn.sessionId === sessionId && turn.project !== project)
    return { key, project, sessionId, slowestTurnMs, matchingTurnId, sharesId }
  })
  const [summaries, excerpts] = await Promise.all([
    readSummaries(database, turnIds),
    query.q ? readExcerpts(database, query.q, turnIds) : [],
  ])
  return describePlaces(keys, pointers, summaries, excerpts)
}

export function readNews(database: Database, filter: SessionFilter, since: Snapshot): Promise<SessionCounts> {
  return database.selectOne(...built((bind) => (filter.q ? countFound : countGained)(bind, filter, since)))
}

/** A search is not run again over the older turns, so the sessions that have any may be in the list already. */
function countFound(bind: Bind, filter: SessionFilter, { time, revision, total }: Snapshot): string {
  return `
    SELECT count() AS total, count(worst) AS flagged FROM ${matching(bind, filter, { now: time, searchAfter: revision })}
    ${total > 0 ? `WHERE first_revision_ > ${bind(revision)}` : ''}`
}

/** Compares the list with what it would be without the later turns and findings, so that a session that leaves it hides none that comes. */
function countGained(bind: Bind, filter: SessionFilter, since: Snapshot): string {
  const now = since.time
  return `
    SELECT greatest(count() - count(was_there), count() - ${bind(since.total)}) AS total,
      greatest(toInt64(countIf(worst IS NOT NULL AND was_worst IS NULL)), count(worst) - ${bind(since.flagged)}) AS flagged
    FROM (SELECT key, worst FROM ${matching(bind, filter, { now })}) present
    LEFT JOIN (SELECT key, turns AS was_there, worst AS was_worst FROM ${matching(bind, filter, { now, asOf: since, foundUntil: now })}) earlier
    USING (key)`
}
