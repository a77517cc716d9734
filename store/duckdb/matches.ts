import type { DuckDBConnection } from '@duckdb/node-api'
import { MAX_MATCHES, type Match, type MatchQuery } from '../reads.ts'
import { atRevisionsOf, locateTraces } from './locate.ts'
import { MESSAGES } from './messages.ts'
import { selectBuilt } from './sessions/statement.ts'

export async function readMatches(
  connection: DuckDBConnection,
  { turnIds, patterns, inSpans }: MatchQuery,
): Promise<Match[]> {
  const near = atRevisionsOf(await locateTraces(connection, turnIds))
  return selectBuilt(connection, (bind) => {
    const terms = patterns.map((pattern) => `regexp_matches(text, ${bind(pattern)}, 'i')::INTEGER`).join(' + ')
    const ofTurns = `${near} AND turn_id IN (SELECT turn_id FROM wanted)`
    const spans = `UNION ALL
      SELECT turn_id, span_id, NULL, NULL, concat_ws(' ', name, status_message) FROM internal.spans JOIN wanted USING (trace_id)
      WHERE NOT is_log AND seq BETWEEN (SELECT min(first_seq) FROM wanted) AND (SELECT max(last_seq) FROM wanted)`
    return `
      WITH wanted AS MATERIALIZED (
        SELECT revision, turn_id, trace_id, first_seq, last_seq FROM internal.traces
        WHERE ${near} AND turn_id IN (SELECT unnest(string_split(${bind(turnIds.join())}, ',')))),
      texts AS (
        SELECT * REPLACE (nfc_normalize(text) AS text) FROM (
          SELECT turn_id, span_id, NULL AS call_id, position, text FROM ${MESSAGES} WHERE ${ofTurns}
          UNION ALL
          SELECT turn_id, span_id, call_id, position, concat_ws(' ', tool, arguments, result, error)
          FROM internal.tool_calls WHERE ${ofTurns}
          UNION ALL
          SELECT turn_id, span_id, call_id, NULL, error FROM internal.model_calls WHERE error IS NOT NULL AND ${ofTurns}
          ${inSpans ? spans : ''}))
      SELECT turn_id, span_id, call_id, position FROM (SELECT * EXCLUDE (text), ${terms} AS terms FROM texts)
      WHERE terms > 0 QUALIFY terms = max(terms) OVER ()
      ORDER BY turn_id, position, span_id LIMIT ${MAX_MATCHES + 1}`
  })
}
