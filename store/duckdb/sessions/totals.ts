import type { DuckDBConnection } from '@duckdb/node-api'
import { type SessionFilter, type SessionSort, startOf } from '../../sessions.ts'
import { allOf, type Bind } from '../../statement.ts'
import { FLAGS } from '../fragments.ts'
import { nearSessions, SESSION_KEY, SESSIONS_SUMMARISED, sessionRows } from '../summaries/sessions.ts'
import { withTurns } from '../summaries/struck.ts'
import { SEVERITY_RANK } from '../views.ts'
import { arrivedAfter, foundBy, inScope, turnConditions, within } from './conditions.ts'
import type { MatchOptions } from './matching.ts'

/** Whether the sessions' totals tell which meet the filter, and in what order, so that their turns need not be read. */
export function totalsSuffice(filter: SessionFilter, sort?: SessionSort): boolean {
  const onTurn = turnConditions(String, filter, 0).length
  const hasStart = startOf(filter, 0) !== undefined
  const isPlain = onTurn === 0 || (onTurn === 1 && hasStart && sort !== 'slowest')
  return isPlain && !filter.q && !filter.user && !filter.withOtherTraces
}

/** A condition on `revision` for the turns of the sessions that meet one on their totals. */
export function near(connection: DuckDBConnection, condition: string): Promise<string> {
  return nearSessions(connection, condition, `(SELECT revision FROM ${SESSIONS_SUMMARISED})`)
}

/**
 * Defines `matching` as `withMatching` does, with only what it can be sorted by. For `asOf`, the sessions that have
 * changed since are summed up again, and `only` says where their turns are.
 */
export function withTotals(bind: Bind, filter: SessionFilter, { now, asOf, foundUntil, only }: MatchOptions): string {
  const from = startOf(filter, now)
  const columns = 'key, project, turns, last_time, session_cost, slowest_turn_ms'
  const changed = (revision: number): string =>
    `SELECT key FROM internal.session_totals WHERE last_revision > ${revision}`
  const totals = asOf
    ? `(SELECT ${columns} FROM internal.session_totals WHERE last_revision <= ${asOf.revision}
        UNION ALL SELECT ${columns} FROM (
          ${sessionRows(allOf([only, `${SESSION_KEY} IN (${changed(asOf.revision)})`, inScope(bind, filter, asOf)]))}))`
    : 'internal.session_totals'
  const wanted = [
    'turns > 0',
    filter.project && `project = ${bind(filter.project)}`,
    from !== undefined && `last_time >= epoch_ms(${bind(from)})`,
    ...within(bind, 'session_cost', filter.minCostUsd, filter.maxCostUsd),
  ]
  return `
    WITH flags AS (
      SELECT session_key, max(${SEVERITY_RANK}) AS worst FROM ${withTurns(foundBy(bind, FLAGS, foundUntil))}
      WHERE ${allOf(['is_agent', asOf && `NOT ${arrivedAfter(bind, asOf)}`])} GROUP BY session_key),
    matching AS (
      SELECT key, turns, worst, epoch_us(last_time) AS active, session_cost, slowest_turn_ms
      FROM ${totals} LEFT JOIN flags ON key = session_key WHERE ${allOf(wanted)})`
}
