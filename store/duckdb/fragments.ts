// Pieces of SQL that several statements share.

export const OF_TURNS = 'turn_id IN (SELECT unnest($turnIds))'

/** The findings that flag a session. */
export const FLAGS: string = `(
  FROM internal.findings
  WHERE issue_id NOT IN (SELECT issue_id FROM internal.issue_states WHERE state = 'muted')
    AND finding_id NOT IN (SELECT finding_id FROM internal.marks WHERE mark = 'wrong'))`

export const TURN_SUMMARY: string = `project, turn_id, session_id, user_id, name, agent, is_agent, closed, start_time, duration_ms,
  span_count, input_tokens, cached_input_tokens, cache_write_tokens, output_tokens, cost_usd`

/** The turns that are known to be bad, and so not worth a reader. */
export const FLAGGED_TURNS: string = `(SELECT turn_id FROM ${FLAGS} WHERE severity <> 'low')`
