import type { DuckDBConnection } from '@duckdb/node-api'
import { among } from '../locate.ts'
import { select, selectOne } from '../rows.ts'
import { totalUsd } from '../views.ts'
import { grouped } from './grouped.ts'
import type { Summary } from './summary.ts'

export const SESSION_KEY = 'hash(project, session_id)'

const ofAgents = (value: string): string => `if(is_agent, ${value}, NULL)`

/** Sums up the turns that meet a condition. Only agents' turns count, but for `all_turns` and the revisions. */
export function sessionRows(condition: string): string {
  return `
    SELECT ${SESSION_KEY} AS key, project, hash(session_id) AS id_key, count(*) AS all_turns, count_if(is_agent) AS turns,
      min(${ofAgents('start_time')}) AS first_time, max(${ofAgents('start_time')}) AS last_time,
      ${totalUsd(ofAgents('cost_usd'), ofAgents('greatest(input_tokens, output_tokens)'))} AS session_cost,
      max(${ofAgents('duration_ms')}) AS slowest_turn_ms, max(revision) AS last_revision,
      list(revision) AS revisions, list(${ofAgents('start_time')}) AS times
    FROM internal.turns WHERE ${condition} GROUP BY key, project, id_key`
}

/**
 * A condition for the turns of the sessions that meet one on internal.session_totals. It holds for those that were
 * derived after `since`, too.
 */
export async function nearSessions(connection: DuckDBConnection, condition: string, since: string): Promise<string> {
  const found = await select<{ revision: number }>(
    connection,
    `SELECT unnest(revisions) AS revision FROM internal.session_totals WHERE ${condition}
     UNION SELECT unnest(range(${since} + 1, revision + 1)) FROM internal.progress`,
  )
  return among(
    'revision',
    found.map(({ revision }) => revision),
  )
}

/** Bounds the memory that catching up takes. */
const SESSIONS_AT_ONCE = 100_000
const IS_DIRTY = 'IN (SELECT key FROM dirty)'

export const SESSION_TOTALS: Summary = grouped({
  table: 'session_totals',
  key: SESSION_KEY,
  // A turn is a session of its own until the span that names its conversation arrives.
  touched: (since) => `
    SELECT ${SESSION_KEY} AS key FROM internal.turns WHERE revision > ${since}
    UNION SELECT key FROM internal.session_totals
    WHERE key IN (SELECT hash(project, turn_id) FROM internal.turns WHERE revision > ${since})`,
  async redo(connection, since) {
    const near = since > 0 ? await nearSessions(connection, `key ${IS_DIRTY}`, String(since)) : 'true'
    const { sessions } = await selectOne<{ sessions: number }>(connection, 'SELECT count(*) AS sessions FROM dirty')
    await connection.run(`DELETE FROM internal.session_totals WHERE key ${IS_DIRTY}`)
    const parts = Math.ceil(sessions / SESSIONS_AT_ONCE)
    for (let part = 0; part < parts; part++) {
      const rows = sessionRows(`${near} AND ${SESSION_KEY} IN (SELECT key FROM dirty WHERE key % ${parts} = ${part})`)
      await connection.run(`INSERT INTO internal.session_totals BY NAME ${rows} ORDER BY last_revision`)
    }
  },
})

/** How far the summary has come. */
export const SESSIONS_SUMMARISED = "internal.summarised WHERE name = 'session_totals'"
