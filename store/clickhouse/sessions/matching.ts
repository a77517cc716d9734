import { type SessionFilter, type Snapshot, spellingsOf, startOf, type TurnFilter } from '../../sessions.ts'
import { allOf, anyOf, type Bind } from '../../statement.ts'
import { FLAGS, SESSION_COST, SEVERITY_RANK } from '../fragments.ts'
import { isTurnId, sessionsFound } from './texts.ts'

export const SESSION_KEY = 'cityHash64(project, session_id)'

export interface MatchOptions {
  /** Where `last` ends. */
  now: number
  /** Leaves out the turns that arrived after it. */
  asOf?: Pick<Snapshot, 'revision'> | undefined
  /** Leaves out what was found in those turns after this time. */
  foundUntil?: number
  /** Looks for the text only in turns derived after this revision. */
  searchAfter?: number
  /** A condition that picks the turns of some sessions. */
  only?: string
}

/** The turns that a list's sessions are made of. */
export function inScope(bind: Bind, { project, withOtherTraces }: SessionFilter, asOf?: MatchOptions['asOf']): string {
  return allOf([
    project && `project = ${bind(project)}`,
    withOtherTraces ? '(is_agent OR span_count > 0)' : 'is_agent',
    asOf && `first_revision <= ${bind(asOf.revision)}`,
  ])
}

function within(bind: Bind, value: string, min: number | undefined, max: number | undefined): (string | false)[] {
  return [min !== undefined && `${value} >= ${bind(min)}`, max !== undefined && `${value} <= ${bind(max)}`]
}

export function hasCall(bind: Bind, kind: 'tool' | 'model', name: string | undefined, failed: boolean): string {
  const names = `${failed ? 'failed_' : ''}${kind}s`
  return name ? `hasAny(${names}, ${bind(spellingsOf(name))})` : `notEmpty(${names})`
}

const foundBy = (bind: Bind, findings: string, time: number | undefined): string =>
  time === undefined ? findings : `(SELECT * FROM ${findings} WHERE found_at <= ${bind(time)})`

function turnConditions(bind: Bind, filter: TurnFilter, { now, foundUntil }: MatchOptions): string[] {
  const { to, flagged, rule, issue, tool, model, failed } = filter
  const from = startOf(filter, now)
  const hasFinding = (column: string, id: string): string =>
    `turn_id IN (SELECT turn_id FROM ${foundBy(bind, 'internal.findings', foundUntil)} WHERE ${column} = ${bind(id.trim().toLowerCase())})`
  return [
    from !== undefined && `start_time >= ${bind(from)}`,
    to !== undefined && `start_time < ${bind(to)}`,
    flagged && `turn_id IN (SELECT turn_id FROM ${foundBy(bind, FLAGS, foundUntil)})`,
    rule && hasFinding('rule', rule),
    issue && hasFinding('issue_id', issue),
    tool && hasCall(bind, 'tool', tool, false),
    model && hasCall(bind, 'model', model, false),
    failed &&
      anyOf([
        (tool || !model) && hasCall(bind, 'tool', tool, true),
        (model || !tool) && hasCall(bind, 'model', model, true),
      ]),
    ...within(bind, 'duration_ms', filter.minDurationMs, filter.maxDurationMs),
  ].filter((condition): condition is string => Boolean(condition))
}

/** The turns of all sessions, where `meets` tells those that meet the conditions on a turn. */
export function scoped(bind: Bind, filter: SessionFilter, options: MatchOptions): string {
  return `(
    SELECT *, ifNull(${allOf(turnConditions(bind, filter, options))}, false) AS meets
    FROM internal.turns WHERE ${allOf([options.only, inScope(bind, filter, options.asOf)])})`
}

/** A row for each session that meets the filter, with what it can be sorted by. */
export function matching(bind: Bind, filter: SessionFilter, options: MatchOptions): string {
  const { user, q, minCostUsd, maxCostUsd } = filter
  const turns = scoped(bind, filter, options)
  const onSession = [
    'max(meets)',
    user && `countIf(user_id IN ${bind(spellingsOf(user))}) > 0`,
    ...within(bind, 'session_cost', minCostUsd, maxCostUsd),
  ]
  const hasConditions = turnConditions(String, filter, options).length > 0
  const pointedAt = q ? `minIfOrNull(turn_id, ${isTurnId(bind, q)})` : 'NULL'
  const firstToMeet = hasConditions ? 'argMinIf(turn_id, (start_time, turn_id), meets)' : 'NULL'
  const flags = foundBy(bind, FLAGS, options.foundUntil)
  return `(
    SELECT project, session_id, ${SESSION_KEY} AS key, count() AS turns, max(rank) AS worst,
      round(max(start_time) * 1000) AS active, ${SESSION_COST} AS session_cost, maxIf(duration_ms, meets) AS slowest_turn_ms,
      argMaxIfOrNull(turn_id, (ifNull(duration_ms, 0), turn_id), meets AND duration_ms IS NOT NULL) AS slowest_turn,
      coalesce(${pointedAt}, ${firstToMeet}) AS matching_turn, min(first_revision) AS first_revision_
    FROM ${turns} t LEFT JOIN (SELECT turn_id, max(${SEVERITY_RANK}) AS rank FROM ${flags} GROUP BY turn_id) f USING (turn_id)
    ${q ? `WHERE ${SESSION_KEY} IN (SELECT ${SESSION_KEY} FROM ${sessionsFound(bind, q, turns, options.searchAfter)})` : ''}
    GROUP BY project, session_id HAVING ${allOf(onSession)})`
}
