import type { Dialect } from '../data/sql-schema.ts'
import { quoteText } from './as-rule.ts'

export interface Example {
  title: string
  sql: string
  view?: 'chart'
}

/** With a project, each of them filters on it. */
export function examplesFor(project: string | undefined, dialect: Dialect = 'duckdb'): Example[] {
  const either = (duckdb: string, clickhouse: string): string => (dialect === 'duckdb' ? duckdb : clickhouse)
  const where = (...conditions: string[]): string => {
    const all = project === undefined ? conditions : [`project = ${quoteText(project, dialect)}`, ...conditions]
    return all.length > 0 ? `\nWHERE ${all.join('\n  AND ')}` : ''
  }
  return [
    {
      title: 'The slowest turns',
      sql: `SELECT turn_id, round(duration_ms) AS duration_ms, tool_calls, cost_usd, input, project
FROM turns${where()}
ORDER BY duration_ms DESC
LIMIT 50`,
    },
    {
      title: 'Failures and latency by tool',
      sql: `SELECT tool, count(*) AS calls, ${either('count_if(failed)', 'countIf(failed)')} AS failures,
       round(median(duration_ms)) AS p50_ms,
       round(${either('quantile_cont(duration_ms, 0.95)', 'quantile(0.95)(duration_ms)')}) AS p95_ms
FROM tool_calls${where()}
GROUP BY tool
ORDER BY calls DESC`,
    },
    {
      title: 'Tokens a day, by model',
      view: 'chart',
      sql: `SELECT start_time::DATE AS day, model,
       sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens
FROM model_calls${where()}
GROUP BY 1, 2
QUALIFY day > max(day) OVER () - 30 -- the latest 30 days
ORDER BY day`,
    },
    {
      title: 'Findings a day, by rule',
      view: 'chart',
      sql: `SELECT t.start_time::DATE AS day, f.rule, count(*) AS findings
FROM findings f JOIN turns t USING (project, turn_id)${where()}
GROUP BY 1, 2
QUALIFY day > max(day) OVER () - 30 -- the latest 30 days
ORDER BY day`,
    },
    {
      title: 'The most expensive sessions',
      sql: `SELECT session_id, user_id, turns, findings, cost_usd, project
FROM sessions${where()}
ORDER BY cost_usd DESC
LIMIT 50`,
    },
    {
      title: 'The most common tool errors',
      sql: `SELECT tool, ${either('left(error, 120)', 'leftUTF8(error, 120)')} AS error, count(*) AS calls,
       ${either('arg_max(turn_id, start_time)', 'argMax(turn_id, start_time)')} AS turn_id
FROM tool_calls${where('failed')}
GROUP BY ALL
ORDER BY calls DESC`,
    },
    {
      title: 'Answers that apologise',
      sql: `SELECT turn_id, span_id, text, project
FROM messages${where("role = 'assistant'", either("regexp_matches(text, 'sorry|apolog', 'i')", "match(text, '(?i)sorry|apolog')"))}`,
    },
    {
      title: 'Turns that call one tool five times or more',
      sql: `SELECT turn_id, tool, count(*) AS calls, ${either('list(span_id)', 'groupArray(span_id)')} AS span_ids, project
FROM tool_calls${where()}
GROUP BY ALL
HAVING calls >= 5
ORDER BY calls DESC`,
    },
    {
      title: 'The attributes that spans carry',
      sql: `SELECT key, count(*) AS spans
FROM ${either('spans, unnest(json_keys(attributes)) AS keys(key)', 'spans ARRAY JOIN JSONExtractKeys(attributes) AS key')}${where()}
GROUP BY key
ORDER BY spans DESC`,
    },
  ]
}
