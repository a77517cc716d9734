import type { DuckDBConnection } from '@duckdb/node-api'
import type {
  Cursor,
  ListedSession,
  SessionCounts,
  SessionPage,
  SessionQuery,
  SessionSort,
  SortKey,
} from '../../sessions.ts'
import { select, selectOne } from '../rows.ts'
import { inScope, type Moment } from './conditions.ts'
import { withMatching } from './matching.ts'
import { type Bind, double, selectBuilt } from './statement.ts'
import { readSummaries } from './summaries.ts'
import { readExcerpts } from './texts.ts'

/** Two numbers that fall along the list. What is unknown counts as -1, and so comes last. */
const ORDERS: Record<SessionSort, [major: string, minor: string]> = {
  flagged: ['worst', 'active'],
  newest: ['active', '0'],
  oldest: ['-active', '0'],
  slowest: ['slowest_turn_ms', 'active'],
  costliest: ['session_cost', 'active'],
  longest: ['turns', 'active'],
}

type Named = Pick<ListedSession, 'project' | 'sessionId'>
type Place = Named & Pick<ListedSession, 'slowestTurnMs' | 'matchingTurnId'> & { key: SortKey }

export async function readPage(connection: DuckDBConnection, query: SessionQuery): Promise<SessionPage> {
  const { cursor, sort } = query
  const moment = cursor?.snapshot ?? (await readMoment(connection))
  const { places, total, flagged, beyond } = await readPlaces(connection, query, moment)
  const snapshot = { total, flagged, ...moment }
  const preceding = cursor?.side === 'before' ? beyond - places.length : total - beyond
  const cursorAt = (side: Cursor['side'], place?: Place): Cursor | null =>
    place ? { snapshot, sort, side, key: place.key } : null
  return {
    sessions: await describe(connection, places, query, moment),
    total,
    flagged,
    preceding,
    previous: preceding > 0 ? cursorAt('before', places[0]) : null,
    next: preceding + places.length < total ? cursorAt('after', places.at(-1)) : null,
    snapshot,
  }
}

async function readMoment(connection: DuckDBConnection): Promise<Moment> {
  const sql = 'SELECT derived_through AS seq, revision FROM internal.progress'
  return { ...(await selectOne<Omit<Moment, 'time'>>(connection, sql)), time: Date.now() }
}

/** One statement gives the page and the counts, so that a text is searched once. `beyond` the cursor is its side. */
async function readPlaces(
  connection: DuckDBConnection,
  query: SessionQuery,
  moment: Moment,
): Promise<SessionCounts & { beyond: number; places: Place[] }> {
  const { cursor, sort, limit } = query
  const backward = cursor?.side === 'before'
  const [major, minor] = ORDERS[sort].map((value) => `coalesce(${value}, -1)::DOUBLE`)
  type Row = SessionCounts &
    Omit<Place, 'key'> & { beyond: number; major: number; minor: number; anyTurn: string | null }
  const rows = await selectBuilt<Row>(connection, (bind) => {
    const edge = cursor && `(${double(bind, cursor.key[0])}, ${double(bind, cursor.key[1])}, ${bind(cursor.key[2])})`
    const isBeyond = edge ? `(major, minor, any_turn) ${backward ? '>' : '<'} ${edge}` : 'true'
    const order = (direction: string): string => `major ${direction}, minor ${direction}, any_turn ${direction}`
    return `
      ${withMatching(bind, query, { now: moment.time, asOf: moment })},
      sorted AS MATERIALIZED (SELECT *, ${major} AS major, ${minor} AS minor, ${isBeyond} AS is_beyond FROM matching),
      counts AS (SELECT count(*) AS total, count(worst) AS flagged, count(*) FILTER (is_beyond) AS beyond FROM sorted),
      page AS (FROM sorted WHERE is_beyond ORDER BY ${order(backward ? 'ASC' : 'DESC')} LIMIT ${bind(limit)})
      SELECT counts.*, project, session_id, major, minor, any_turn, slowest_turn_ms,
        ${sort === 'slowest' ? 'coalesce(slowest_turn, matching_turn)' : 'matching_turn'} AS matching_turn_id
      FROM counts LEFT JOIN page ON true ORDER BY ${order('DESC')}`
  })
  const { total, flagged, beyond } = rows[0] as Row
  const places = rows.flatMap(
    ({ project, sessionId, slowestTurnMs, matchingTurnId, major, minor, anyTurn }): Place[] =>
      anyTurn === null ? [] : [{ project, sessionId, slowestTurnMs, matchingTurnId, key: [major, minor, anyTurn] }],
  )
  return { total, flagged, beyond, places }
}

/** Texts are fetched for one page of sessions only. */
async function describe(
  connection: DuckDBConnection,
  places: Place[],
  query: SessionQuery,
  moment: Moment,
): Promise<ListedSession[]> {
  if (places.length === 0) return []
  const ids = places.map((place) => place.sessionId)
  const where = (bind: Bind): string =>
    `session_id IN (SELECT unnest(${bind(ids)})) AND ${inScope(bind, query, moment)}`
  const summaries = await readSummaries(connection, where)
  const excerpts = query.q ? await readExcerpts(connection, query.q, where) : []
  const shared = await select<{ sessionId: string }>(
    connection,
    `SELECT session_id FROM internal.turns WHERE session_id IN (SELECT unnest($ids))
     GROUP BY ALL HAVING min(project) <> max(project)`,
    { ids },
  )
  return places.flatMap(({ project, sessionId, slowestTurnMs, matchingTurnId }) => {
    const isIt = (other: Named): boolean => other.project === project && other.sessionId === sessionId
    const sharesId = shared.some((other) => other.sessionId === sessionId)
    const excerpt = excerpts.find(isIt)?.excerpt ?? null
    return summaries.filter(isIt).map((summary) => ({ ...summary, sharesId, slowestTurnMs, matchingTurnId, excerpt }))
  })
}
