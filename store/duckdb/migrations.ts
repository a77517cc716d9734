const PAYLOAD = 'VARCHAR USING COMPRESSION zstd'

/**
 * Migration N takes the schema from version N-1 to N. A released one is never edited.
 *
 * No large table has an index: DuckDB keeps indexes in memory. Rows are found by `seq` and `revision` instead,
 * which only grow, so that a filter on them skips whole row groups.
 */
export const TELEMETRY_MIGRATIONS: string[] = [
  `
  -- Log records too. One of those has its own fields in place of events.
  CREATE TABLE internal.spans (
    seq BIGINT NOT NULL, received_at TIMESTAMP NOT NULL, imported BOOLEAN NOT NULL, is_log BOOLEAN NOT NULL, size INTEGER NOT NULL,
    project VARCHAR NOT NULL, trace_id VARCHAR NOT NULL, span_id VARCHAR NOT NULL, parent_span_id VARCHAR,
    name VARCHAR NOT NULL, kind VARCHAR NOT NULL, start_time TIMESTAMP NOT NULL, duration_ms DOUBLE,
    start_ns UBIGINT NOT NULL, end_ns UBIGINT NOT NULL, status VARCHAR NOT NULL, status_message VARCHAR,
    scope VARCHAR NOT NULL, resource VARCHAR NOT NULL, extras VARCHAR NOT NULL,
    attributes ${PAYLOAD}, events ${PAYLOAD}
  );

  -- Turns are derived from the spans up to derived_through. Each batch of them gets the next revision,
  -- and rules have scanned those up to scanned_revision. All revisions from recipe_since on have this recipe.
  CREATE TABLE internal.progress (
    derived_through BIGINT, revision BIGINT, scanned_revision BIGINT, recipe VARCHAR, recipe_since BIGINT
  );
  INSERT INTO internal.progress VALUES (0, 0, 0, '', 0);

  CREATE TABLE internal.traces (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, trace_id VARCHAR NOT NULL,
    first_seq BIGINT NOT NULL, last_seq BIGINT NOT NULL, is_tied BOOLEAN NOT NULL, trace_key BIGINT NOT NULL
  );

  -- Only the traces that may share a turn or a session with others.
  CREATE TABLE internal.ties (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, trace_id VARCHAR NOT NULL,
    circle VARCHAR NOT NULL, is_over BOOLEAN NOT NULL, start_time TIMESTAMP NOT NULL, keys VARCHAR[] NOT NULL, clues VARCHAR NOT NULL,
    circle_key BIGINT NOT NULL
  );

  -- Only of the turns whose tree is not that of their spans as sent.
  CREATE TABLE internal.outlines (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, trace_id VARCHAR NOT NULL,
    span_id VARCHAR NOT NULL, parent_span_id VARCHAR, name VARCHAR NOT NULL, kind VARCHAR NOT NULL,
    status VARCHAR NOT NULL, start_time TIMESTAMP NOT NULL, duration_ms DOUBLE
  );

  CREATE TABLE internal.turns (
    revision BIGINT NOT NULL, recipe VARCHAR NOT NULL, received_at TIMESTAMP NOT NULL, live BOOLEAN NOT NULL,
    project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, session_id VARCHAR NOT NULL, user_id VARCHAR,
    name VARCHAR NOT NULL, agent VARCHAR, is_agent BOOLEAN NOT NULL, closed BOOLEAN NOT NULL,
    start_time TIMESTAMP NOT NULL, duration_ms DOUBLE, span_count INTEGER NOT NULL,
    model_calls INTEGER NOT NULL, tool_calls INTEGER NOT NULL, failed_tool_calls INTEGER NOT NULL,
    input_tokens BIGINT, cached_input_tokens BIGINT, cache_write_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE,
    has_root BOOLEAN NOT NULL, offers_tools BOOLEAN NOT NULL, dropped_attributes BOOLEAN NOT NULL,
    dialect VARCHAR, prompt_id VARCHAR, traits VARCHAR[] NOT NULL,
    input ${PAYLOAD}, input_span_id VARCHAR, input_position INTEGER,
    output ${PAYLOAD}, output_span_id VARCHAR, output_position INTEGER
  );

  CREATE TABLE internal.model_calls (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL,
    call_id VARCHAR NOT NULL, span_id VARCHAR NOT NULL, agent VARCHAR, kind VARCHAR NOT NULL,
    model VARCHAR, provider VARCHAR, start_time TIMESTAMP NOT NULL, duration_ms DOUBLE,
    input_tokens BIGINT, cached_input_tokens BIGINT, cache_write_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE,
    failed BOOLEAN NOT NULL, error VARCHAR, finish_reason VARCHAR, resumed BOOLEAN NOT NULL,
    is_aside BOOLEAN NOT NULL
  );

  CREATE TABLE internal.tool_calls (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL,
    call_id VARCHAR NOT NULL, span_id VARCHAR NOT NULL, position INTEGER NOT NULL, agent VARCHAR,
    tool VARCHAR NOT NULL, start_time TIMESTAMP NOT NULL, duration_ms DOUBLE, failed BOOLEAN, error VARCHAR,
    source VARCHAR NOT NULL, provider_call_id VARCHAR, requested_by VARCHAR,
    arguments ${PAYLOAD}, result ${PAYLOAD}
  );

  -- But for the two that are their turn's input and output: see messages.ts.
  CREATE TABLE internal.messages (
    revision BIGINT NOT NULL, project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL,
    span_id VARCHAR NOT NULL, position INTEGER NOT NULL, role VARCHAR NOT NULL, text ${PAYLOAD}
  );

  -- Those with a model are records, which a rescan leaves alone.
  CREATE TABLE internal.findings (
    project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL,
    finding_id VARCHAR NOT NULL, issue_id VARCHAR NOT NULL, rule VARCHAR NOT NULL, severity VARCHAR NOT NULL,
    title VARCHAR NOT NULL, tool VARCHAR, message VARCHAR NOT NULL, span_ids VARCHAR[] NOT NULL, call_ids VARCHAR[] NOT NULL,
    wasted_ms DOUBLE, wasted_tokens BIGINT, wasted_usd DOUBLE,
    turn_wasted_ms DOUBLE, turn_wasted_tokens BIGINT, turn_wasted_usd DOUBLE, model VARCHAR
  );

  -- When a turn that had been derived before came to have an issue.
  CREATE TABLE internal.late_findings (
    turn_id VARCHAR, issue_id VARCHAR, found_at TIMESTAMP NOT NULL, PRIMARY KEY (turn_id, issue_id)
  );

  -- Summaries of the turns, for reads that would otherwise visit them all. They name no turn, session or user, and
  -- mend themselves after a deletion: see summaries/.
  CREATE TABLE internal.summarised (name VARCHAR NOT NULL, revision BIGINT NOT NULL, seq BIGINT NOT NULL, stamp VARCHAR NOT NULL, engine VARCHAR NOT NULL);
  CREATE TABLE internal.figure_slices (
    key BIGINT, project VARCHAR, all_turns BIGINT, kind VARCHAR, name VARCHAR, other_traces BIGINT, spans BIGINT,
    turns BIGINT, first_time TIMESTAMP, last_time TIMESTAMP, calls BIGINT, failed_calls BIGINT, known_calls BIGINT,
    input_tokens HUGEINT, output_tokens HUGEINT, cost_usd DOUBLE, unpriced_tokens HUGEINT, uncounted_calls BIGINT,
    durations MAP(INTEGER, INTEGER)
  );
  CREATE TABLE internal.gap_slices (
    key BIGINT, project VARCHAR, all_turns BIGINT, last_time TIMESTAMP, gap VARCHAR, dialect VARCHAR, agent VARCHAR,
    missing BIGINT, total BIGINT
  );
  CREATE TABLE internal.session_totals (
    key UBIGINT, project VARCHAR, all_turns BIGINT, id_key UBIGINT, turns BIGINT, first_time TIMESTAMP, last_time TIMESTAMP,
    session_cost DOUBLE, slowest_turn_ms DOUBLE, last_revision BIGINT, revisions BIGINT[], times TIMESTAMP[]
  );
  CREATE TABLE internal.struck_turns (
    key UBIGINT, project VARCHAR, session_key UBIGINT, user_key UBIGINT, is_agent BOOLEAN, start_time TIMESTAMP,
    tools VARCHAR[], models VARCHAR[]
  );

  -- What people decided. Unlike all of the above, it cannot be derived again.
  CREATE TABLE internal.issue_states (
    issue_id VARCHAR PRIMARY KEY, state VARCHAR NOT NULL, since TIMESTAMP NOT NULL, reason VARCHAR,
    decided_at TIMESTAMP NOT NULL, project VARCHAR NOT NULL
  );
  CREATE TABLE internal.marks (
    finding_id VARCHAR PRIMARY KEY, mark VARCHAR NOT NULL, marked_at TIMESTAMP NOT NULL,
    project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, rule VARCHAR NOT NULL, span_ids VARCHAR[] NOT NULL
  );
  CREATE TABLE internal.labels (
    project VARCHAR NOT NULL, turn_id VARCHAR, name VARCHAR, author VARCHAR,
    good BOOLEAN NOT NULL, note VARCHAR, labelled_at TIMESTAMP NOT NULL, PRIMARY KEY (turn_id, name, author)
  );

  -- What a model read and reported, which cannot be derived again either.
  CREATE TABLE internal.readings (
    project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, picked VARCHAR, picked_at TIMESTAMP NOT NULL,
    read_at TIMESTAMP NOT NULL, judged BOOLEAN NOT NULL
  );
  CREATE TABLE internal.reports (
    project VARCHAR NOT NULL, issue_id VARCHAR NOT NULL, report_id VARCHAR NOT NULL, filed_at TIMESTAMP NOT NULL,
    model VARCHAR NOT NULL, run_id VARCHAR NOT NULL, trace_id VARCHAR, verdict VARCHAR NOT NULL, confidence VARCHAR NOT NULL,
    happens VARCHAR NOT NULL, cause VARCHAR NOT NULL, fix_target VARCHAR NOT NULL, fix VARCHAR NOT NULL, evidence VARCHAR NOT NULL
  );
  CREATE TABLE internal.scores (
    project VARCHAR NOT NULL, turn_id VARCHAR NOT NULL, evaluator VARCHAR NOT NULL, version INTEGER NOT NULL,
    verdict VARCHAR NOT NULL, reason VARCHAR NOT NULL, model VARCHAR, judge_trace_id VARCHAR,
    sampled BOOLEAN NOT NULL, scored_at TIMESTAMP NOT NULL
  );
  `,
]

export const WORKSPACE_MIGRATIONS: string[] = [
  `
  CREATE TABLE internal.documents (collection VARCHAR, key VARCHAR, value VARCHAR NOT NULL, PRIMARY KEY (collection, key));
  CREATE TABLE internal.entries (log VARCHAR NOT NULL, seq INTEGER NOT NULL, value ${PAYLOAD});
  CREATE TABLE internal.files (log VARCHAR NOT NULL, name VARCHAR NOT NULL, text ${PAYLOAD});
  `,
]
