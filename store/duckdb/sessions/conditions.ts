import type { Moment } from '../../session-pages.ts'
import { type SessionFilter, spellingsOf, startOf, type TurnFilter } from '../../sessions.ts'
import { allOf, anyOf, type Bind } from '../../statement.ts'
import { FLAGS } from '../fragments.ts'
import { double } from './statement.ts'

export function arrivedAfter(bind: Bind, { seq, revision }: Moment): string {
  return `turn_id IN (
    SELECT turn_id FROM internal.traces WHERE revision > ${bind(revision)} GROUP BY turn_id HAVING min(first_seq) > ${bind(seq)})`
}

/** Leaves out of some findings those that were made after a time, of turns that were there already. */
export function foundBy(bind: Bind, findings: string, time: number | undefined): string {
  if (time === undefined) return findings
  const late = `(FROM internal.late_findings WHERE found_at > epoch_ms(${bind(time)}))`
  return `(FROM ${findings} ANTI JOIN ${late} USING (turn_id, issue_id))`
}

/** The turns that a list's sessions are made of. */
export function inScope(bind: Bind, { project, withOtherTraces }: SessionFilter, moment?: Moment): string {
  return allOf([
    project && `project = ${bind(project)}`,
    withOtherTraces ? '(is_agent OR span_count > 0)' : 'is_agent',
    moment && `NOT ${arrivedAfter(bind, moment)}`,
  ])
}

export function isNamed(bind: Bind, column: string, name: string): string {
  return `${column} IN (${spellingsOf(name).map(bind).join(', ')})`
}

export function within(bind: Bind, value: string, min: number | undefined, max: number | undefined): string[] {
  return [
    ...(min === undefined ? [] : [`${value} >= ${double(bind, min)}`]),
    ...(max === undefined ? [] : [`${value} <= ${double(bind, max)}`]),
  ]
}

export function hasCall(bind: Bind, kind: 'tool' | 'model', name: string | undefined, failed: boolean): string {
  const where = allOf([name && isNamed(bind, kind, name), failed && 'failed'])
  return `turn_id IN (SELECT turn_id FROM internal.${kind}_calls WHERE ${where})`
}

/** Conditions on a row of internal.turns. */
export function turnConditions(bind: Bind, filter: TurnFilter, now: number, foundUntil?: number): string[] {
  const { to, flagged, rule, issue, tool, model, failed } = filter
  const from = startOf(filter, now)
  const hasFinding = (column: string, id: string): string =>
    `turn_id IN (SELECT turn_id FROM ${foundBy(bind, 'internal.findings', foundUntil)} WHERE ${column} = ${bind(id.trim().toLowerCase())})`
  return [
    from !== undefined && `start_time >= epoch_ms(${bind(from)})`,
    to !== undefined && `start_time < epoch_ms(${bind(to)})`,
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
