import { type FoundText, type SessionExcerpt, withExcerpts } from '../../session-pages.ts'
import { spellingsOf } from '../../sessions.ts'
import { allOf, anyOf, type Bind, built } from '../../statement.ts'
import { EXCERPT_REACH, searchPatterns } from '../../text-search.ts'
import type { Database } from '../database.ts'
import { matches, ofTurns } from '../fragments.ts'

/** All that is searched, in the turns that meet a condition. Not system prompts, which every session has. */
function textsOf(turns: string): string {
  const ofTools = ['arguments', 'result', 'error'].map(
    (column) =>
      `SELECT turn_id, position, '${column}', toString(tool), ${column} FROM internal.tool_calls WHERE ${turns}`,
  )
  return `(
    SELECT turn_id, position, toString(role) AS source, NULL AS tool, text
    FROM internal.messages WHERE role IN ('user', 'assistant') AND ${turns}
    UNION ALL ${ofTools.join(' UNION ALL ')}
    UNION ALL SELECT turn_id, NULL, 'error', ifNull(toString(model), 'model'), error FROM internal.model_calls WHERE ${turns}
    UNION ALL SELECT turn_id, NULL, 'user', NULL, input FROM internal.turns WHERE input_position IS NULL AND ${turns}
    UNION ALL SELECT turn_id, NULL, 'assistant', NULL, output FROM internal.turns WHERE output_position IS NULL AND ${turns})`
}

export function isTurnId(bind: Bind, query: string): string {
  return `turn_id IN (SELECT turn_id FROM internal.traces WHERE trace_id = ${bind(query.trim().toLowerCase())})`
}

/** The project and id of each session that a search finds among `turns`, a relation. Skips older revisions. */
export function sessionsFound(bind: Bind, query: string, turns: string, afterRevision?: number): string {
  const patterns = searchPatterns(query)
  const changed =
    afterRevision === undefined
      ? 'true'
      : `(anchor, turn_id) IN (SELECT anchor, turn_id FROM internal.turns WHERE revision > ${bind(afterRevision)})`
  // Only which terms a text has is kept of it for the join.
  const texts = `(
    SELECT turn_id, [${patterns.map((pattern) => matches('text', bind(pattern)))}] AS terms
    FROM ${textsOf(changed)} WHERE ${matches('text', bind(patterns.join('|')))})`
  const names = bind(spellingsOf(query))
  return `(
    SELECT project, session_id FROM ${turns} t JOIN ${texts} x USING (turn_id) GROUP BY project, session_id
    HAVING ${allOf(patterns.map((_, index) => `max(terms[${index + 1}])`))}
    UNION ALL SELECT project, session_id FROM ${turns} WHERE ${anyOf([`session_id IN ${names}`, `user_id IN ${names}`, isTurnId(bind, query)])})`
}

/** For each session of these turns, the earliest of its texts with the most of the terms. */
export async function readExcerpts(database: Database, query: string, turnIds: string[]): Promise<SessionExcerpt[]> {
  const patterns = searchPatterns(query)
  const rows = await database.select<FoundText>(
    ...built((bind) => {
      const chosen = ofTurns(bind(turnIds))
      const firstMatch = `positionUTF8(normal, extract(normal, ${bind(`(?i)(${patterns.join('|')})`)}))`
      const { before, after } = EXCERPT_REACH
      return `
        SELECT project, session_id, turn_id, source, tool, substringUTF8(normal, greatest(1, ${firstMatch} - ${before}), ${before + after}) AS text_
        FROM (
          SELECT *, normalizeUTF8NFC(text) AS normal, ${patterns.map((pattern) => matches('text', bind(pattern))).join(' + ')} AS terms
          FROM ${textsOf(chosen)} WHERE terms > 0) hits
        JOIN (SELECT project, session_id, turn_id, start_time FROM internal.turns WHERE ${chosen}) t USING (turn_id)
        ORDER BY terms DESC, start_time, turn_id, position NULLS LAST, source LIMIT 1 BY project, session_id`
    }),
  )
  return withExcerpts(rows, patterns)
}
