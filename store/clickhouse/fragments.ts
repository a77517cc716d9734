import type { Period } from '../buckets.ts'
import { SEVERITIES } from '../finding.ts'
import { literal } from './statements.ts'

// Pieces of SQL that several reads share.

export const SEVERITY_LIST: string = literal([...SEVERITIES])
export const SEVERITY_RANK: string = `indexOf(${SEVERITY_LIST}, severity)`

export const IN_PROJECT = '($project IS NULL OR project = $project)'
export const IN_PERIOD = 'start_time >= $from AND start_time < $to'

/** For the derived tables, whose key begins with the anchor. */
export function ofTurns(turnIds = '$turnIds'): string {
  return `turn_id IN ${turnIds} AND anchor IN (SELECT anchor FROM internal.traces WHERE trace_id IN ${turnIds})`
}

/** The findings that flag a session. */
export const FLAGS = `(
  SELECT * FROM internal.findings
  WHERE issue_id NOT IN (SELECT issue_id FROM internal.issue_states WHERE state = 'muted')
    AND finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong'))`

/** The turns that are known to be bad, and so not worth a reader. */
export const FLAGGED_TURNS: string = `(SELECT turn_id FROM ${FLAGS} WHERE severity != 'low')`

export const MARKED =
  'LEFT JOIN (SELECT finding_id, toNullable(toString(mark)) AS mark FROM internal.marks) m USING (finding_id)'

export const FINDING = `project, turn_id, finding_id, issue_id, rule, severity, title, tool, message, span_ids, call_ids,
  wasted_ms, wasted_tokens, wasted_usd, turn_wasted_ms, turn_wasted_tokens, turn_wasted_usd, model`

/** A sum of dollars is unknown as soon as one of its parts has tokens at an unknown price. */
export function totalUsd(usd: string, tokens: string): string {
  return `if(countIf(${usd} IS NULL AND ${tokens} > 0) = 0, round(sum(${usd}), 12), NULL)`
}

export const SESSION_COST: string = totalUsd('cost_usd', '(ifNull(input_tokens, 0) + ifNull(output_tokens, 0))')

export function digest(column: string): string {
  return `lower(left(hex(MD5(${column})), 12))`
}

/** The index of the period that `start_time` is in, or -1. */
export function periodOf(periods: readonly Period[]): string {
  const [froms, tos] = [periods.map(({ from }) => from), periods.map(({ to }) => to)]
  return `(arrayFirstIndex((begins, ends) -> start_time >= begins AND start_time < ends, ${literal(froms)}, ${literal(tos)}) - 1)`
}

/** Holds for a `start_time` in one of the periods, in a form that the index can serve. */
export function inPeriods(periods: readonly Period[]): string {
  if (periods.length === 0) return 'false'
  const [from, to] = [Math.min(...periods.map((one) => one.from)), Math.max(...periods.map((one) => one.to))]
  return `start_time >= ${literal(from)} AND start_time < ${literal(to)} AND ${periodOf(periods)} >= 0`
}

/** Gives one row with an `Extent`, or none. */
export function extentOf(turns: string): string {
  return `SELECT min(start_time) AS first, max(start_time) AS last FROM ${turns} WHERE ${IN_PERIOD} HAVING count() > 0`
}

/** Without regard to case, in NFC. A pattern is as `searchPatterns` gives it. */
export function matches(text: string, pattern: string): string {
  return `match(normalizeUTF8NFC(${text}), concat('(?i)', ${pattern}))`
}

export const TURN_SUMMARY = `project, turn_id, session_id, user_id, name, agent, is_agent, closed, start_time, duration_ms,
  span_count, input_tokens, cached_input_tokens, cache_write_tokens, output_tokens, cost_usd`
