import type { DuckDBConnection } from '@duckdb/node-api'
import type { SessionCounts, SessionFilter, Snapshot } from '../../sessions.ts'
import { arrivedAfter } from './conditions.ts'
import { withMatching } from './matching.ts'
import { selectBuilt } from './statement.ts'

export async function readNews(
  connection: DuckDBConnection,
  filter: SessionFilter,
  since: Snapshot,
): Promise<SessionCounts> {
  const [counts] = await selectBuilt<SessionCounts>(connection, (bind) => {
    // A search is not run again over the older turns, so the sessions that have any may be in the list already.
    const onlyNew = (): string =>
      `ANTI JOIN (FROM scoped WHERE NOT ${arrivedAfter(bind, since)}) USING (project, session_id)`
    return `
      ${withMatching(bind, filter, { now: since.time, searchAfter: since.revision })}
      SELECT count(*) AS total, count(worst) AS flagged FROM matching ${filter.q && since.total > 0 ? onlyNew() : ''}`
  })
  const { total, flagged } = counts as SessionCounts
  if (filter.q) return { total, flagged }
  return { total: Math.max(0, total - since.total), flagged: Math.max(0, flagged - since.flagged) }
}
