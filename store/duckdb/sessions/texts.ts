import type { DuckDBConnection } from '@duckdb/node-api'
import { type FoundText, type SessionExcerpt, withExcerpts } from '../../session-pages.ts'
import { allOf, anyOf, type Bind } from '../../statement.ts'
import { EXCERPT_REACH, searchPatterns } from '../../text-search.ts'
import { traceKey } from '../locate.ts'
import { isNamed } from './conditions.ts'
import { selectBuilt } from './statement.ts'

/** All that is searched, in the turns that meet a condition. Not system prompts, which every session has. */
function textsOf(turns: string): string {
  return `(
    SELECT * REPLACE (nfc_normalize(text) AS text) FROM (
      SELECT turn_id, position, role AS source, NULL AS tool, text
      FROM internal.messages WHERE role IN ('user', 'assistant') AND ${turns}
      UNION ALL
      ${['arguments', 'result', 'error'].map((column) => `SELECT turn_id, position, '${column}', tool, ${column} FROM internal.tool_calls WHERE ${turns}`).join(' UNION ALL ')}
      UNION ALL
      SELECT turn_id, NULL, 'error', coalesce(model, 'model'), error FROM internal.model_calls WHERE error IS NOT NULL AND ${turns}
      UNION ALL
      SELECT turn_id, input_position, 'user', NULL, input FROM internal.turns WHERE ${turns}
      UNION ALL
      SELECT turn_id, output_position, 'assistant', NULL, output FROM internal.turns WHERE ${turns}))`
}

export function isTurnId(bind: Bind, query: string): string {
  const id = query.trim().toLowerCase()
  return `turn_id IN (SELECT turn_id FROM internal.traces WHERE trace_key = ${traceKey(id)} AND trace_id = ${bind(id)})`
}

/** The project and id of each session that a search finds among `turns`, a relation. Skips older revisions. */
export function sessionsFound(bind: Bind, query: string, turns: string, afterRevision = 0): string {
  const patterns = searchPatterns(query)
  const matches = (pattern: string): string => `regexp_matches(text, ${bind(pattern)}, 'i')`
  // Texts are sifted before anything is joined to them, and in one pass for all the terms.
  const texts = `(FROM ${textsOf(`revision > ${bind(afterRevision)}`)} WHERE ${matches(patterns.join('|'))})`
  const hasTerms = patterns.length > 1 ? patterns.map((pattern) => `bool_or(${matches(pattern)})`) : []
  const hasId = anyOf([isNamed(bind, 'session_id', query), isNamed(bind, 'user_id', query), isTurnId(bind, query)])
  return `(
    SELECT project, session_id FROM ${texts} JOIN ${turns} USING (turn_id) GROUP BY ALL HAVING ${allOf(hasTerms)}
    UNION SELECT project, session_id FROM ${turns} WHERE ${hasId})`
}

/** For each session of the turns that meet a condition, the earliest of its texts with the most of the terms. */
export async function readExcerpts(
  connection: DuckDBConnection,
  query: string,
  where: (bind: Bind) => string,
  revisions: string,
): Promise<SessionExcerpt[]> {
  const patterns = searchPatterns(query)
  const rows = await selectBuilt<FoundText>(connection, (bind) => {
    const terms = patterns.map((pattern) => `regexp_matches(text, ${bind(pattern)}, 'i')::INTEGER`).join(' + ')
    const firstMatch = `instr(text, regexp_extract(text, ${bind(patterns.join('|'))}, 0, 'i'))`
    const { before, after } = EXCERPT_REACH
    return `
      WITH shown AS MATERIALIZED (
        SELECT project, session_id, turn_id, start_time FROM internal.turns WHERE ${where(bind)}),
      hits AS (
        SELECT *, ${terms} AS terms
        FROM ${textsOf(`${revisions} AND turn_id IN (SELECT turn_id FROM shown)`)} WHERE terms > 0)
      SELECT DISTINCT ON (project, session_id) project, session_id, turn_id, source, tool,
        substr(text, greatest(1, ${firstMatch} - ${before}), ${before + after}) AS text
      FROM hits JOIN shown USING (turn_id) ORDER BY terms DESC, start_time, turn_id, position NULLS LAST, source`
  })
  return withExcerpts(rows, patterns)
}
