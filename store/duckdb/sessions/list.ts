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
import { selectOne } from '../rows.ts'
import { SESSION_KEY, SESSIONS_SUMMARISED } from '../summaries/sessions.ts'
import { inScope, type Moment } from './conditions.ts'
import { withMatching } from './matching.ts'
import { type Bind, double, selectBuilt } from './statement.ts'
import { readSummaries } from './summaries.ts'
import { readExcerpts } from './texts.ts'
import { near, totalsSuffice, withTotals } from './totals.ts'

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
type Pointer = Named & Pick<ListedSession, 'slowestTurnMs' | 'matchingTurnId'> & { key: string }
type Place = { key: SortKey }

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
  const sql = `SELECT seq, revision FROM ${SESSIONS_SUMMARISED}`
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
  const isPlain = totalsSuffice(query, sort)
  const options = isPlain
    ? { asOf: cursor && moment, only: cursor && (await near(connection, `last_revision > ${moment.revision}`)) }
    : { asOf: moment }
  type Row = SessionCounts & { beyond: number; major: number; minor: number; key: string | null }
  const rows = await selectBuilt<Row>(connection, (bind) => {
    const [first, second, key] = cursor?.key ?? [0, 0, '']
    const isBeyond = cursor
      ? `(major, minor, key) ${backward ? '>' : '<'} (${double(bind, first)}, ${double(bind, second)}, TRY_CAST(${bind(`0x${key}`)} AS UBIGINT))`
      : 'true'
    const order = (direction: string): string => `major ${direction}, minor ${direction}, page.key ${direction}`
    return `
      ${(isPlain ? withTotals : withMatching)(bind, query, { now: moment.time, ...options })},
      sorted AS MATERIALIZED (SELECT key, worst, ${major} AS major, ${minor} AS minor, ${isBeyond} AS is_beyond FROM matching),
      counts AS (SELECT count(*) AS total, count(worst) AS flagged, count(*) FILTER (is_beyond) AS beyond FROM sorted),
      page AS (FROM sorted page WHERE is_beyond ORDER BY ${order(backward ? 'ASC' : 'DESC')} LIMIT ${bind(limit)})
      SELECT counts.*, major, minor, hex(page.key) AS key FROM counts LEFT JOIN page ON true ORDER BY ${order('DESC')}`
  })
  const { total, flagged, beyond } = rows[0] as Row
  const places = rows.flatMap(({ major, minor, key }): Place[] => (key === null ? [] : [{ key: [major, minor, key] }]))
  return { total, flagged, beyond, places }
}

/** Turns and texts are fetched for one page of sessions only. */
async function describe(
  connection: DuckDBConnection,
  places: Place[],
  query: SessionQuery,
  moment: Moment,
): Promise<ListedSession[]> {
  if (places.length === 0) return []
  const isListed = `IN (${places.map(({ key }) => `${BigInt(`0x${key[2]}`)}::UBIGINT`).join()})`
  const revisions = await near(connection, `key ${isListed}`)
  const only = `${revisions} AND ${SESSION_KEY} ${isListed}`
  const where = (bind: Bind): string => `${only} AND ${inScope(bind, query, moment)}`
  const pointers = await selectBuilt<Pointer & Pick<ListedSession, 'sharesId'>>(
    connection,
    (bind) => `
      ${withMatching(bind, query, { now: moment.time, asOf: moment, only })}
      SELECT hex(key) AS key, project, session_id, slowest_turn_ms,
        ${query.sort === 'slowest' ? 'coalesce(slowest_turn, matching_turn)' : 'matching_turn'} AS matching_turn_id,
        hash(session_id) IN (
          SELECT id_key FROM internal.session_totals SEMI JOIN candidates ON id_key = hash(session_id)
          GROUP BY id_key HAVING count(*) > 1) AS shares_id
      FROM candidates`,
  )
  const summaries = await readSummaries(connection, where)
  const excerpts = query.q ? await readExcerpts(connection, query.q, where, revisions) : []
  return places
    .flatMap((place) => pointers.filter(({ key }) => key === place.key[2]))
    .flatMap(({ key: _, project, sessionId, ...pointer }) => {
      const isIt = (other: Named): boolean => other.project === project && other.sessionId === sessionId
      const excerpt = excerpts.find(isIt)?.excerpt ?? null
      return summaries.filter(isIt).map((summary) => ({ ...summary, ...pointer, excerpt }))
    })
}
