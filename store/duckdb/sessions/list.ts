import type { DuckDBConnection } from '@duckdb/node-api'
import { describePlaces, type Moment, ORDERS, type Places, type Pointer, pageOf } from '../../session-pages.ts'
import type { ListedSession, SessionCounts, SessionPage, SessionQuery, SortKey } from '../../sessions.ts'
import type { Bind } from '../../statement.ts'
import { selectOne } from '../rows.ts'
import { SESSION_KEY, SESSIONS_SUMMARISED } from '../summaries/sessions.ts'
import { inScope } from './conditions.ts'
import { withMatching } from './matching.ts'
import { double, selectBuilt } from './statement.ts'
import { readSummaries } from './summaries.ts'
import { readExcerpts } from './texts.ts'
import { near, totalsSuffice, withTotals } from './totals.ts'

export async function readPage(connection: DuckDBConnection, query: SessionQuery): Promise<SessionPage> {
  const moment = query.cursor?.snapshot ?? (await readMoment(connection))
  const places = await readPlaces(connection, query, moment)
  return pageOf(query, moment, places, await describe(connection, places.keys, query, moment))
}

async function readMoment(connection: DuckDBConnection): Promise<Moment> {
  const sql = `SELECT seq, revision FROM ${SESSIONS_SUMMARISED}`
  return { ...(await selectOne<Omit<Moment, 'time'>>(connection, sql)), time: Date.now() }
}

/** One statement gives the page and the counts, so that a text is searched once. */
async function readPlaces(connection: DuckDBConnection, query: SessionQuery, moment: Moment): Promise<Places> {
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
  const keys = rows.flatMap(({ major, minor, key }): SortKey[] => (key === null ? [] : [[major, minor, key]]))
  return { total, flagged, beyond, keys }
}

/** Turns and texts are fetched for one page of sessions only. */
async function describe(
  connection: DuckDBConnection,
  keys: SortKey[],
  query: SessionQuery,
  moment: Moment,
): Promise<ListedSession[]> {
  if (keys.length === 0) return []
  const isListed = `IN (${keys.map((key) => `${BigInt(`0x${key[2]}`)}::UBIGINT`).join()})`
  const revisions = await near(connection, `key ${isListed}`)
  const only = `${revisions} AND ${SESSION_KEY} ${isListed}`
  const where = (bind: Bind): string => `${only} AND ${inScope(bind, query, moment)}`
  const pointers = await selectBuilt<Pointer>(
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
  return describePlaces(keys, pointers, summaries, excerpts)
}
