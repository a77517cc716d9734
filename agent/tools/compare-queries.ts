// Each query follows `groupsOf`. A list such as `turns` has the earlier group's figure and then the later one's.

export const MEASURES = [
  'duration_ms',
  'cost_usd',
  'input_tokens',
  'output_tokens',
  'model_calls',
  'tool_calls',
] as const

export function groupsOf(scope: string, before: string, after: string): string {
  return `WITH marked AS (
      SELECT project, turn_id, session_id, start_time, failed_tool_calls, ${MEASURES.join(', ')},
        coalesce(${before}, false) AS is_before, coalesce(${after}, false) AS is_after
      FROM turns WHERE closed AND ${scope}),
    chosen AS (FROM marked WHERE is_before OR is_after)`
}

const both = (aggregate: string): string => `[${aggregate} FILTER (is_before), ${aggregate} FILTER (is_after)]`

export type Pair<Value = number> = [before: Value, after: Value]

export type Affected = Record<'turns' | 'sessions', Pair>

const affected = (condition: string): string =>
  `{turns: ${both(`count(DISTINCT if(${condition}, turn_id, NULL))`)},
    sessions: ${both(`count(DISTINCT if(${condition}, (project, session_id), NULL))`)}}`

export type Sizes = Affected &
  Record<'failing' | 'flagged', Affected> &
  Record<'first' | 'last', Pair<string>> & { shared: number }

export const SIZES: string = `
  SELECT ${both('count(*)')} AS turns, ${both('count(DISTINCT (project, session_id))')} AS sessions,
    ${both('min(start_time)')} AS first, ${both('max(start_time)')} AS last,
    ${affected('failed_tool_calls > 0')} AS failing, ${affected('is_flagged')} AS flagged,
    count(*) FILTER (is_before AND is_after) AS shared
  FROM chosen LEFT JOIN (SELECT DISTINCT turn_id, true AS is_flagged FROM findings) USING (turn_id)`

export type Measure = Record<'mean' | 'median' | 'p95', Pair<number | null>> &
  Record<'known' | 'sessions', Pair> & { measure: string; rank_sum: number | null; ties: number }

export const MEASURED: string = `,
  measured AS (
    FROM (
      SELECT project, session_id, is_before, is_after, unnest([${MEASURES.map((name) => `'${name}'`)}]) AS measure,
        unnest([${MEASURES.map((name) => `${name}::DOUBLE`)}]) AS amount FROM chosen)
    WHERE amount IS NOT NULL),
  by_session AS (
    SELECT measure, is_before, is_after, round(avg(amount), 9) AS amount FROM measured GROUP BY measure, is_before, is_after, project, session_id),
  ranked AS (
    SELECT *, rank() OVER (PARTITION BY measure ORDER BY amount) AS place, (count(*) OVER (PARTITION BY measure, amount))::DOUBLE AS equal
    FROM by_session)
  FROM (
    SELECT measure, ${both('count(*)')} AS known, ${both('avg(amount)')} AS mean, ${both('median(amount)')} AS median,
      ${both('quantile_cont(amount, 0.95)')} AS p95
    FROM measured GROUP BY measure)
  JOIN (
    SELECT measure, ${both('count(*)')} AS sessions, sum(place + (equal - 1) / 2) FILTER (is_after) AS rank_sum, sum(equal * equal - 1) AS ties
    FROM ranked GROUP BY measure) USING (measure)
  ORDER BY measure`

export type IssueCount = { issue_id: string; title: string; hits: Affected }

export const ISSUE_COUNTS: string = `
  SELECT issue_id, title, hits FROM (
    SELECT issue_id, ${affected('true')} AS hits FROM (SELECT issue_id, turn_id FROM findings) JOIN chosen USING (turn_id) GROUP BY issue_id) counted
  JOIN issues USING (issue_id) ORDER BY list_sum(hits.sessions) DESC, issue_id LIMIT 200`

export type CallCount = { kind: string; name: string | null; calls: Pair; ms: Pair<number | null> }

export const CALL_COUNTS: string = `
  SELECT kind, name, ${both('count(*)')} AS calls, ${both('sum(calls.duration_ms)')} AS ms
  FROM (SELECT turn_id, 'tool' AS kind, tool AS name, duration_ms FROM tool_calls
    UNION ALL SELECT turn_id, 'model', model, duration_ms FROM model_calls) calls
  JOIN chosen USING (turn_id) GROUP BY kind, name ORDER BY count(*) DESC, name LIMIT 200`
