import type { Address } from './address.ts'
import { MARKED, SESSION_COST, SEVERITY_LIST, SEVERITY_RANK, totalUsd } from './fragments.ts'
import { literal, onCluster } from './statements.ts'

// An alias hides the column of its name, even in its own SELECT. So aggregates get names that end in `_`, and an outer
// SELECT takes that off.

/** The issues of some findings, with times in milliseconds. Only a person's "resolved" and "muted" are stored. */
export function issuesOf(findings: string): string {
  const affected = `
    SELECT project, issue_id, turn_id, session_id, user_id, start_time, countIf(model IS NULL) > 0 AS by_rule,
      countIf(model IS NULL OR finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong')) > 0 AS stands,
      argMin((toString(rule), title, CAST(tool, 'Nullable(String)')), (model IS NOT NULL, title, tool IS NULL, ifNull(tool, ''))) AS named,
      count() AS found, max(${SEVERITY_RANK}) AS rank, sum(wasted_ms) AS ms, sum(wasted_tokens) AS tokens, sum(wasted_usd) AS usd
    FROM ${findings} GROUP BY project, issue_id, turn_id, session_id, user_id, start_time`
  const weeks =
    'greatest(0, least(max(start_time) OVER (), toFloat64(toUnixTimestamp64Milli(now64()))) - start_time) / 604800000'
  const summed = `
    SELECT project, issue_id, argMax(named, (by_rule, start_time, turn_id)) AS naming,
      min(start_time) AS first_seen, max(start_time) AS last_seen, maxIfOrNull(start_time, stands) AS last_standing,
      count() AS turns, ${totalUsd('usd', 'tokens')} AS wasted_usd, round(sum(ms), 3) AS wasted_ms, sum(tokens) AS wasted_tokens,
      uniqExact(session_id) AS sessions, nullIf(uniqExact(user_id), 0) AS users, sum(found) AS findings,
      ${SEVERITY_LIST}[max(rank)] AS severity, toBool(countIf(by_rule) = 0) AS sampled, countIf(NOT by_rule) AS model_turns,
      toFloat64(sum(toDecimal128(least(1e18, ([1, 10, 50][rank] + ifNull(ms, 0) / 60000 + ifNull(usd, 0) * 10) * pow(0.5, weeks)), 12))) AS impact
    FROM (SELECT *, ${weeks} AS weeks FROM (${affected})) GROUP BY project, issue_id`
  return `
    SELECT project, issue_id, naming.1 AS rule, naming.2 AS title,
      if(decided = 'resolved' AND last_standing > since, 'regressed', ifNull(decided, 'open')) AS state,
      first_seen, last_seen, turns, wasted_usd, wasted_ms, wasted_tokens, sessions, users, findings, severity, naming.3 AS tool,
      if(decided = 'resolved', since, NULL) AS resolved_at, impact, sampled, model_turns, reason, latest_verdict AS verdict
    FROM (
      SELECT * FROM (${summed}) i
      LEFT JOIN (SELECT issue_id, toNullable(toString(state)) AS decided, since, reason FROM internal.issue_states) s USING (issue_id)) d
    LEFT JOIN (
      SELECT issue_id, toNullable(toString(argMax(verdict, filed_at))) AS latest_verdict FROM internal.reports GROUP BY issue_id) r
    USING (issue_id)`
}

const timeOf = (ms: string): string => `fromUnixTimestamp64Micro(toInt64(round(${ms} * 1000)), 'UTC')`
const withTimes = (query: string, ...columns: string[]): string =>
  `SELECT * REPLACE (${columns.map((column) => `${timeOf(column)} AS ${column}`)}) FROM (${query})`

const RECORDS = `(SELECT * EXCEPT (project) FROM internal.spans) s
  JOIN (SELECT trace_id, project, turn_id FROM internal.traces) t USING (trace_id)`

const sessionsOf = (turns: string): string => `
  SELECT project, session_id, user_ AS user_id, start_ AS start_time, turns, found AS findings,
    input_ AS input_tokens, output_ AS output_tokens, cost_ AS cost_usd
  FROM (
    SELECT project, session_id, argMin(user_id, (start_time, turn_id)) AS user_, min(start_at) AS start_, count() AS turns,
      sum(ifNull(of_turn, 0)) AS found, sum(input_tokens) AS input_, sum(output_tokens) AS output_, ${SESSION_COST} AS cost_
    FROM ${turns} t LEFT JOIN (SELECT turn_id, count() AS of_turn FROM internal.findings GROUP BY turn_id) f USING (turn_id)
    WHERE is_agent GROUP BY project, session_id)`

/** The same views as in DuckDB, column for column. */
export const VIEWS: Record<string, string> = {
  spans: `
    SELECT project, turn_id, trace_id, span_id, parent_span_id, name, kind, start_at AS start_time, duration_ms, status,
      attributes, status_message, events, resource, scope
    FROM ${RECORDS} WHERE NOT is_log`,
  logs: `
    SELECT project, turn_id, if(JSONExtractBool(events, 'isTraced'), traced, NULL) AS trace_id, parent_span_id AS span_id, log_id,
      nullIf(event_name, '') AS name, start_at AS time, nullIf(JSONExtractString(events, 'severityText'), '') AS severity,
      multiIf(JSONType(events, 'body') = 'Null', NULL, JSONType(events, 'body') = 'String', JSONExtractString(events, 'body'),
        JSONExtractRaw(events, 'body')) AS body, attributes, resource, scope
    FROM (
      SELECT project, turn_id, trace_id AS traced, span_id AS log_id, parent_span_id, name AS event_name, start_at, events,
        attributes, resource, scope
      FROM ${RECORDS} WHERE is_log)`,
  turns: `
    SELECT project, turn_id, session_id, user_id, name, start_at AS start_time, duration_ms, span_count, model_calls,
      tool_calls, failed_tool_calls, input_tokens, cached_input_tokens, output_tokens, cost_usd, input, output,
      cache_write_tokens, agent, closed
    FROM internal.turns WHERE is_agent`,
  sessions: sessionsOf('internal.turns'),
  model_calls: `
    SELECT project, turn_id, call_id, span_id, model, start_at AS start_time, duration_ms, input_tokens, output_tokens,
      cost_usd, failed, cached_input_tokens, cache_write_tokens, provider, kind, agent, error, finish_reason
    FROM internal.model_calls`,
  tool_calls: `
    SELECT project, turn_id, call_id, span_id, tool, arguments, result, failed, start_at AS start_time, duration_ms,
      error, agent, position, source, provider_call_id, requested_by
    FROM internal.tool_calls`,
  messages: `
    SELECT project, turn_id, span_id, position, toString(role) AS role, text FROM internal.messages
    UNION ALL
    SELECT project, turn_id, span_id, position, 'tool', assumeNotNull(result) FROM internal.tool_calls WHERE result IS NOT NULL`,
  findings: `
    SELECT project, turn_id, finding_id, issue_id, rule, severity, message, span_ids, wasted_ms, wasted_tokens, wasted_usd,
      call_ids, tool, mark, turn_wasted_ms, turn_wasted_tokens, turn_wasted_usd, model
    FROM internal.findings f ${MARKED}`,
  issues: withTimes(issuesOf('internal.findings'), 'first_seen', 'last_seen', 'resolved_at'),
  reports: withTimes(
    `SELECT project, issue_id, report_id, filed_at, model, verdict, confidence, happens, cause, fix_target, fix, evidence
     FROM internal.reports`,
    'filed_at',
  ),
  labels: withTimes(
    'SELECT project, turn_id, name, good, note, author, labelled_at FROM internal.labels',
    'labelled_at',
  ),
  scores: withTimes(
    `SELECT project, turn_id, evaluator, version, verdict, reason, model, judge_trace_id, sampled, scored_at
     FROM internal.scores`,
    'scored_at',
  ),
}

/** What picks some turns' rows out of any table, by its key. */
export interface Chosen {
  turns: string[]
  anchors: number[]
  traces: string[]
  sessions: string[]
  /** In seconds. None of their spans came earlier. */
  since: number
}

const OF_CHOSEN = 'anchor IN {anchors:Array(Int64)} AND turn_id IN {turns:Array(String)}'
const OF_TRACES = 'trace_id IN {traces:Array(String)}'

function narrowed(query: string): string {
  return query.replace(/internal\.(\w+)/g, (table, name) => {
    if (name === 'traces') return `(SELECT * FROM ${table} WHERE ${OF_TRACES})`
    // FINAL would read a granule of every day for each trace.
    if (name === 'spans')
      return `(
        SELECT *, start_at FROM stored.spans WHERE kept_from >= {since:UInt32} AND ${OF_TRACES}
        ORDER BY trace_id, span_id, rank DESC LIMIT 1 BY trace_id, span_id)`
    return `(SELECT * FROM ${table} WHERE ${OF_CHOSEN})`
  })
}

const CHOSEN_SESSIONS = `(
  SELECT * FROM internal.turns WHERE session_id IN {sessions:Array(String)}
    AND (project, session_id) IN (SELECT project, session_id FROM internal.turns WHERE ${OF_CHOSEN}))`

/** The views that a rule may read, each with parameters that leave only some turns in it. */
export const RULE_VIEWS: Record<string, string> = {
  ...Object.fromEntries(
    ['spans', 'logs', 'turns', 'model_calls', 'tool_calls', 'messages'].map((name) => [
      name,
      narrowed(VIEWS[name] as string),
    ]),
  ),
  sessions: `SELECT * EXCEPT (findings) FROM (${sessionsOf(CHOSEN_SESSIONS)})`,
}

export const RULE_VIEW_PREFIX = 'chosen_'

/** A relation with only the chosen turns' rows. */
export function ruleView(address: Address, name: string, chosen: Chosen): string {
  const used = Object.entries(chosen).filter(([key]) => RULE_VIEWS[name]?.includes(`{${key}:`))
  return `${address.database}.${RULE_VIEW_PREFIX}${name}(${used.map(([key, value]) => `${key} = ${literal(value)}`)})`
}

export function allViews(): [name: string, query: string][] {
  const forRules = Object.entries(RULE_VIEWS).map(([name, query]): [string, string] => [RULE_VIEW_PREFIX + name, query])
  return [...Object.entries(VIEWS), ...forRules]
}

/** They read the tables with the rights of `$definer`, so a reader needs none on those. */
export function viewStatements(address: Address): string[] {
  return allViews().map(
    ([name, query]) =>
      `CREATE OR REPLACE VIEW ${address.database}.${name} ${onCluster(address)} DEFINER = $definer SQL SECURITY DEFINER AS ${query}`,
  )
}
