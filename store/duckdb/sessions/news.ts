import type { DuckDBConnection } from '@duckdb/node-api'
import type { SessionCounts, SessionFilter, Snapshot } from '../../sessions.ts'
import type { Bind } from '../../statement.ts'
import { arrivedAfter } from './conditions.ts'
import { withMatching } from './matching.ts'
import { selectBuilt } from './statement.ts'
import { near, totalsSuffice, withTotals } from './totals.ts'

export async function readNews(
  connection: DuckDBConnection,
  filter: SessionFilter,
  since: Snapshot,
): Promise<SessionCounts> {
  const only = totalsSuffice(filter) ? await near(connection, `last_revision > ${since.revision}`) : undefined
  const [counts] = await selectBuilt<SessionCounts>(connection, (bind) =>
    filter.q ? countFound(bind, filter, since) : countGained(bind, filter, since, only),
  )
  return counts as SessionCounts
}

/** A search is not run again over the older turns, so the sessions that have any may be in the list already. */
function countFound(bind: Bind, filter: SessionFilter, since: Snapshot): string {
  const onlyNew = (): string =>
    `ANTI JOIN (FROM scoped WHERE NOT ${arrivedAfter(bind, since)}) USING (project, session_id)`
  return `
    ${withMatching(bind, filter, { now: since.time, searchAfter: since.revision })}
    SELECT count(*) AS total, count(worst) AS flagged FROM matching ${since.total > 0 ? onlyNew() : ''}`
}

/**
 * Compares the list with what it would be without the later turns and findings, so that a session that leaves it hides
 * none that comes. An older turn can also grow into a filter, which shows only in the totals.
 */
function countGained(bind: Bind, filter: SessionFilter, since: Snapshot, only?: string): string {
  const define = totalsSuffice(filter) ? withTotals : withMatching
  const now = since.time
  return `
    SELECT greatest(count(*) - count(earlier.key), count(*) - ${bind(since.total)}) AS total,
      greatest(count(present.worst) FILTER (earlier.worst IS NULL), count(present.worst) - ${bind(since.flagged)}) AS flagged
    FROM (${define(bind, filter, { now })} FROM matching) present
    LEFT JOIN (${define(bind, filter, { now, asOf: since, foundUntil: now, only })} FROM matching) earlier
    USING (key)`
}
