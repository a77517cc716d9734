import { type Dialect, PHRASES } from '../../store/dialects.ts'

// Each query follows `groupsOf`, and is in the SQL that both databases speak. A list such as `turns` has the earlier
// group's figure and then the later one's.

const MEASURES = ['duration_ms', 'cost_usd', 'input_tokens', 'output_tokens', 'model_calls', 'tool_calls'] as const

export function groupsOf(scope: string, before: string, after: string): string {
  return `WITH marked AS (
      SELECT project, turn_id, session_id, start_time, failed_tool_calls, ${MEASURES.join(', ')},
        coalesce(${before}, false) AS is_before, coalesce(${after}, false) AS is_after
      FROM turns WHERE closed AND ${scope}),
    chosen AS (SELECT *, project || '/' || session_id AS session FROM marked WHERE is_before OR is_after)`
}

/** An aggregate of a value, for each group. */
function both(aggregate: (value: string) => string, value: string, condition = 'true'): string {
  return `[${['is_before', 'is_after'].map((side) => aggregate(`CASE WHEN ${side} AND ${condition} THEN ${value} END`))}]`
}

const call =
  (name: string) =>
  (value: string): string =>
    `${name}(${value})`
const count = call('count')
const distinct = (value: string): string => `count(DISTINCT ${value})`

export type Pair<Value = number> = [before: Value, after: Value]

/** How many turns and sessions are affected. */
export type Hits = [turns: Pair, sessions: Pair]

const hits = (condition: string): string =>
  `[${both(distinct, 'turn_id', condition)}, ${both(distinct, 'session', condition)}]`

export type Sizes = Record<'everyone' | 'failing' | 'flagged', Hits> &
  Record<'first' | 'last', Pair<string>> & { shared: number }

export const SIZES: string = `
  SELECT ${hits('true')} AS everyone, ${both(call('min'), 'start_time')} AS first, ${both(call('max'), 'start_time')} AS last,
    ${hits('failed_tool_calls > 0')} AS failing, ${hits('turn_id IN (SELECT turn_id FROM findings)')} AS flagged,
    count(*) FILTER (WHERE is_before AND is_after) AS shared
  FROM chosen`

export type Measure = Record<'mean' | 'median' | 'p95', Pair<number | null>> &
  Record<'known' | 'sessions', Pair> & { measure: string; rank_sum: number | null; ties: number }

export function measured(dialect: Dialect): string {
  const { quantile, unnest } = PHRASES[dialect]
  const at = (share: number): string => both((value) => quantile(value, share), 'amount')
  return `,
    measured AS (
      SELECT * FROM (
        SELECT *, CASE measure ${MEASURES.map((name) => `WHEN '${name}' THEN ${name} / 1`).join(' ')} END AS amount
        FROM (SELECT *, ${unnest(`[${MEASURES.map((name) => `'${name}'`)}]`)} AS measure FROM chosen))
      WHERE amount IS NOT NULL),
    by_session AS (
      SELECT measure, is_before, is_after, round(avg(amount), 9) AS typical FROM measured GROUP BY measure, is_before, is_after, session),
    ranked AS (
      SELECT *, rank() OVER (PARTITION BY measure ORDER BY typical) AS place, (count(*) OVER (PARTITION BY measure, typical))::DOUBLE AS equal
      FROM by_session)
    SELECT * FROM (
      SELECT measure, ${both(count, '1')} AS known, ${both(call('avg'), 'amount')} AS mean, ${at(0.5)} AS median, ${at(0.95)} AS p95
      FROM measured GROUP BY measure) figures
    JOIN (
      SELECT measure, ${both(count, '1')} AS sessions, sum(place + (equal - 1) / 2) FILTER (WHERE is_after) AS rank_sum,
        sum(equal * equal - 1) AS ties
      FROM ranked GROUP BY measure) ranks USING (measure)
    ORDER BY measure`
}

export type IssueCount = { issue_id: string; title: string; hits: Hits }

export const ISSUE_COUNTS: string = `
  SELECT issue_id, title, hits FROM (
    SELECT issue_id, ${hits('true')} AS hits FROM (SELECT issue_id, turn_id FROM findings) found JOIN chosen USING (turn_id) GROUP BY issue_id) counted
  JOIN issues USING (issue_id) ORDER BY hits[2][1] + hits[2][2] DESC, issue_id LIMIT 200`

export type CallCount = { kind: string; name: string | null; calls: Pair; ms: Pair<number | null> }

export const CALL_COUNTS: string = `
  SELECT kind, name, ${both(count, '1')} AS calls, ${both(call('sum'), 'took')} AS ms
  FROM (SELECT turn_id, 'tool' AS kind, tool AS name, duration_ms AS took FROM tool_calls
    UNION ALL SELECT turn_id, 'model', model, duration_ms FROM model_calls) made
  JOIN chosen USING (turn_id) GROUP BY kind, name ORDER BY count(*) DESC, name LIMIT 200`
