import type { Moment } from '../../session-pages.ts'
import type { SessionFilter } from '../../sessions.ts'
import { allOf, type Bind } from '../../statement.ts'
import { FLAGS } from '../fragments.ts'
import { SESSION_KEY } from '../summaries/sessions.ts'
import { SESSION_COST, SEVERITY_RANK } from '../views.ts'
import { foundBy, inScope, isNamed, turnConditions, within } from './conditions.ts'
import { isTurnId, sessionsFound } from './texts.ts'

export interface MatchOptions {
  /** Where `last` ends. */
  now: number
  /** Leaves out the turns that arrived after it. */
  asOf?: Moment | undefined
  /** Leaves out what was found in those turns after this time. */
  foundUntil?: number
  /** Looks for the text only in turns derived after this revision. */
  searchAfter?: number
  /** A condition that picks the turns of some sessions. */
  only?: string | undefined
}

/**
 * The start of a statement, which defines `matching`: a row for each session that meets the filter, with what it can be
 * sorted by. And `scoped`: the turns of all sessions, where `meets` tells those that meet the conditions on a turn.
 */
export function withMatching(
  bind: Bind,
  filter: SessionFilter,
  { now, asOf, foundUntil, searchAfter, only }: MatchOptions,
): string {
  const { user, q, minCostUsd, maxCostUsd } = filter
  const onTurn = turnConditions(bind, filter, now, foundUntil)
  const onSession = [
    'bool_or(meets)',
    user && `bool_or(${isNamed(bind, 'user_id', user)})`,
    ...within(bind, SESSION_COST, minCostUsd, maxCostUsd),
  ]
  const flags = foundBy(bind, FLAGS, foundUntil)
  const pointedAt = q ? `min(turn_id) FILTER (${isTurnId(bind, q)})` : 'NULL::VARCHAR'
  const firstToMeet = onTurn.length > 0 ? 'arg_min(turn_id, (start_time, turn_id)) FILTER (meets)' : 'NULL'
  return `
    WITH scoped AS MATERIALIZED (
      SELECT project, session_id, turn_id, user_id, start_time, duration_ms, input_tokens, output_tokens, cost_usd,
        coalesce(${allOf(onTurn)}, false) AS meets
      FROM internal.turns WHERE ${allOf([only, inScope(bind, filter, asOf)])}),
    candidates AS (
      SELECT project, session_id, ${SESSION_KEY} AS key, count(*) AS turns, max(rank) AS worst,
        epoch_us(max(start_time)) AS active, ${SESSION_COST} AS session_cost,
        max(duration_ms) FILTER (meets) AS slowest_turn_ms,
        arg_max(turn_id, (duration_ms, turn_id)) FILTER (meets AND duration_ms IS NOT NULL) AS slowest_turn,
        coalesce(${pointedAt}, ${firstToMeet}) AS matching_turn
      FROM scoped LEFT JOIN (SELECT turn_id, max(${SEVERITY_RANK}) AS rank FROM ${flags} GROUP BY turn_id) USING (turn_id)
      GROUP BY project, session_id HAVING ${allOf(onSession)}),
    matching AS (
      FROM candidates ${q ? `SEMI JOIN ${sessionsFound(bind, q, 'scoped', searchAfter)} USING (project, session_id)` : ''})`
}
