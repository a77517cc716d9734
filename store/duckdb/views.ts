import { SEVERITIES } from '../finding.ts'
import { MESSAGES } from './messages.ts'

/** A sum of dollars is unknown as soon as one of its parts has tokens at an unknown price. */
export function totalUsd(usd: string, tokens: string): string {
  return `CASE WHEN NOT bool_or(${usd} IS NULL AND coalesce(${tokens}, 0) > 0) THEN round(sum(${usd}), 12) END`
}

export const SESSION_COST: string = totalUsd('cost_usd', 'greatest(input_tokens, output_tokens)')
export const SEVERITY_LIST: string = `[${SEVERITIES.map((severity) => `'${severity}'`).join(', ')}]`
export const SEVERITY_RANK: string = `list_position(${SEVERITY_LIST}, severity)`

/**
 * The issues of some findings, which come with their turns' session, user and start.
 * The state is derived too: only a person's "resolved" and "muted" are stored.
 */
export function issuesOf(findings: string): string {
  return `
    WITH affected AS (
      SELECT project, issue_id, turn_id, session_id, user_id, start_time, bool_or(model IS NULL) AS by_rule,
        bool_or(model IS NULL OR finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong')) AS stands,
        arg_min({'rule': rule, 'title': title, 'tool': tool}, (model IS NOT NULL, title, tool)) AS named,
        count(*) AS findings, max(${SEVERITY_RANK}) AS rank,
        sum(wasted_ms) AS wasted_ms, sum(wasted_tokens) AS wasted_tokens, sum(wasted_usd) AS wasted_usd
      FROM ${findings} GROUP BY ALL),
    aged AS (
      SELECT *, greatest(0, epoch(least(max(start_time) OVER (), now()::TIMESTAMP)) - epoch(start_time)) / 604800 AS weeks,
        (by_rule, start_time, turn_id) AS precedence
      FROM affected)
    SELECT project, issue_id, arg_max(named.rule, precedence) AS rule, arg_max(named.title, precedence) AS title,
      CASE WHEN s.state = 'resolved' AND max(start_time) FILTER (stands) > s.since THEN 'regressed' ELSE coalesce(s.state, 'open') END AS state,
      min(start_time) AS first_seen, max(start_time) AS last_seen, count(*) AS turns,
      ${totalUsd('wasted_usd', 'wasted_tokens')} AS wasted_usd,
      round(sum(wasted_ms), 3) AS wasted_ms, sum(wasted_tokens) AS wasted_tokens,
      count(DISTINCT session_id) AS sessions, nullif(count(DISTINCT user_id), 0) AS users, sum(findings) AS findings,
      ${SEVERITY_LIST}[max(rank)] AS severity, arg_max(named.tool, precedence) AS tool,
      if(s.state = 'resolved', s.since, NULL) AS resolved_at,
      sum(([1, 10, 50][rank] + coalesce(wasted_ms, 0) / 60000 + coalesce(wasted_usd, 0) * 10) * pow(0.5, weeks) ORDER BY turn_id) AS impact,
      NOT bool_or(by_rule) AS sampled, count(*) FILTER (NOT by_rule) AS model_turns, s.reason, r.verdict
    FROM aged LEFT JOIN internal.issue_states s USING (issue_id, project)
    LEFT JOIN (SELECT issue_id, arg_max(verdict, filed_at) AS verdict FROM internal.reports GROUP BY issue_id) r USING (issue_id)
    GROUP BY project, issue_id, s.state, s.since, s.reason, r.verdict`
}

/** The public face of the store, as docs/sql.md describes it. Columns may be added, never taken away. */
export const VIEWS: Record<string, string> = {
  // Spans past last_seq wait for their turn to be derived, and may still hold second copies.
  spans: `
    SELECT t.project, t.turn_id, t.trace_id, s.span_id, s.parent_span_id, s.name, s.kind, s.start_time, s.duration_ms,
      s.status, s.attributes::JSON AS attributes, s.status_message, s.events::JSON AS events,
      s.resource::JSON AS resource, s.scope
    FROM internal.spans s JOIN internal.traces t ON s.trace_id = t.trace_id AND s.seq <= t.last_seq WHERE NOT s.is_log`,
  logs: `
    SELECT t.project, t.turn_id, if((s.events ->> 'isTraced')::BOOLEAN, t.trace_id, NULL) AS trace_id,
      s.parent_span_id AS span_id, s.span_id AS log_id, nullif(s.name, '') AS name, s.start_time AS time,
      nullif(s.events ->> 'severityText', '') AS severity, s.events ->> 'body' AS body, s.attributes::JSON AS attributes,
      s.resource::JSON AS resource, s.scope
    FROM internal.spans s JOIN internal.traces t ON s.trace_id = t.trace_id AND s.seq <= t.last_seq WHERE s.is_log`,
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
    SELECT project, turn_id, span_id, position, role, text FROM ${MESSAGES}
    UNION ALL
    SELECT project, turn_id, span_id, position, 'tool', result FROM internal.tool_calls WHERE result IS NOT NULL`,
  findings: `
    SELECT f.project, f.turn_id, finding_id, issue_id, f.rule, severity, message, f.span_ids,
      wasted_ms, wasted_tokens, wasted_usd, call_ids, tool, mark, turn_wasted_ms, turn_wasted_tokens, turn_wasted_usd,
      model
    FROM internal.findings f LEFT JOIN internal.marks USING (finding_id)`,
  issues: issuesOf('internal.findings JOIN internal.turns USING (project, turn_id)'),
  reports: `
    SELECT project, issue_id, report_id, filed_at, model, verdict, confidence, happens, cause, fix_target, fix,
      evidence::JSON AS evidence
    FROM internal.reports`,
  labels: 'SELECT project, turn_id, name, good, note, author, labelled_at FROM internal.labels',
  scores: `
    SELECT project, turn_id, evaluator, version, verdict, reason, model, judge_trace_id, sampled, scored_at
    FROM internal.scores`,
}

/** Views hold no data, so they are made anew at each start and need no migrations. */
export const CREATE_VIEWS: string = `BEGIN; ${Object.entries(VIEWS)
  .map(([name, query]) => `CREATE OR REPLACE VIEW main.${name} AS ${query};`)
  .join('\n')} COMMIT`
