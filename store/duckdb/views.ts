import type { DuckDBConnection } from '@duckdb/node-api'

/** A session's cost is unknown as soon as one of its turns spent tokens at an unknown price. */
export const SESSION_COST = `
  CASE WHEN NOT bool_or(cost_usd IS NULL AND coalesce(input_tokens, 0) + coalesce(output_tokens, 0) > 0)
  THEN sum(cost_usd ORDER BY turn_id) END`

/** The public face of the store, as docs/sql.md describes it. Columns may be added, never taken away. */
export const VIEWS: Record<string, string> = {
  // Spans past last_seq wait for their turn to be derived, and may still hold second copies.
  spans: `
    SELECT t.project, t.turn_id, t.trace_id, s.span_id, s.parent_span_id, s.name, s.kind, s.start_time, s.duration_ms,
      s.status, s.attributes::JSON AS attributes, s.status_message, s.events::JSON AS events,
      s.resource::JSON AS resource, s.scope
    FROM internal.spans s JOIN internal.traces t ON s.trace_id = t.trace_id AND s.seq <= t.last_seq`,
  turns: `
    SELECT project, turn_id, session_id, user_id, name, start_time, duration_ms, span_count, model_calls, tool_calls,
      failed_tool_calls, input_tokens, cached_input_tokens, output_tokens, cost_usd, input, output,
      cache_write_tokens, agent, closed
    FROM internal.turns WHERE is_agent`,
  sessions: `
    SELECT project, session_id, arg_min(user_id, (start_time, turn_id)) AS user_id, min(start_time) AS start_time,
      count(*) AS turns, coalesce(sum(findings), 0)::BIGINT AS findings,
      sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, ${SESSION_COST} AS cost_usd
    FROM internal.turns
    LEFT JOIN (SELECT turn_id, count(*) AS findings FROM internal.findings GROUP BY turn_id) USING (turn_id)
    WHERE is_agent GROUP BY project, session_id`,
  model_calls: `
    SELECT project, turn_id, call_id, span_id, model, start_time, duration_ms, input_tokens, output_tokens, cost_usd,
      failed, cached_input_tokens, cache_write_tokens, provider, kind, agent, error, finish_reason
    FROM internal.model_calls`,
  tool_calls: `
    SELECT project, turn_id, call_id, span_id, tool, arguments, result, failed, start_time, duration_ms,
      error, agent, position, source, provider_call_id, requested_by
    FROM internal.tool_calls`,
  messages: `
    SELECT project, turn_id, span_id, position, role, text FROM internal.messages
    UNION ALL
    SELECT project, turn_id, span_id, position, 'tool', result FROM internal.tool_calls WHERE result IS NOT NULL`,
  findings: `
    SELECT project, turn_id, finding_id, issue_id, rule, severity, message, span_ids,
      wasted_ms, wasted_tokens, wasted_usd, call_ids
    FROM internal.findings`,
}

/** Views hold no data, so they are made anew at each start and need no migrations. */
export async function createViews(connection: DuckDBConnection): Promise<void> {
  const statements = Object.entries(VIEWS).map(([name, query]) => `CREATE OR REPLACE VIEW main.${name} AS ${query};`)
  await connection.run(`BEGIN; ${statements.join('\n')} COMMIT`)
}
