import type { DuckDBConnection } from '@duckdb/node-api'
import type { FilterValue, ValueQuery } from '../../sessions.ts'
import { allOf, anyOf, type Bind } from '../../statement.ts'
import { searchPatterns } from '../../text-search.ts'
import { hasCall } from './conditions.ts'
import { withMatching } from './matching.ts'
import { selectBuilt } from './statement.ts'

export function readValues(connection: DuckDBConnection, query: ValueQuery): Promise<FilterValue[]> {
  const { key, containing = '', limit } = query
  // Which call must have failed depends on the value, so the values of a call see to that themselves.
  const others = { ...query, [key]: undefined, failed: query.failed && key !== 'tool' && key !== 'model' }
  return selectBuilt(connection, (bind) => {
    const fits = searchPatterns(containing).map(
      (pattern) => `regexp_matches(nfc_normalize(value || ' ' || label), ${bind(pattern)}, 'i')`,
    )
    return `
      ${withMatching(bind, others, { now: Date.now() })},
      counted AS (
        SELECT value, arg_max(label, (start_time, turn_id)) AS label, count(DISTINCT (project, session_id)) AS sessions,
          ${key === 'rule' || key === 'issue' ? 'bool_and(by_model)' : 'false'} AS by_model
        FROM (${valuesOfTurns(bind, query)}) JOIN scoped USING (turn_id) SEMI JOIN matching USING (project, session_id)
        WHERE value <> '' AND ${key === 'user' ? 'true' : 'meets'} GROUP BY value)
      FROM counted WHERE ${allOf(fits)}
      ORDER BY value = ${bind(containing.trim())} DESC, sessions DESC, value LIMIT ${bind(limit)}`
  })
}

function valuesOfTurns(bind: Bind, query: ValueQuery): string {
  const { key, failed } = query
  if (key === 'user') return 'SELECT turn_id, user_id AS value, user_id AS label FROM scoped'
  const ofFindings = 'model IS NOT NULL AS by_model FROM internal.findings'
  if (key === 'rule') return `SELECT turn_id, rule AS value, rule AS label, ${ofFindings}`
  if (key === 'issue') return `SELECT turn_id, issue_id AS value, title AS label, ${ofFindings}`
  const other = key === 'tool' ? 'model' : 'tool'
  const where = failed ? anyOf(['failed', query[other] && hasCall(bind, other, query[other], true)]) : 'true'
  return `SELECT DISTINCT turn_id, ${key} AS value, ${key} AS label FROM internal.${key}_calls WHERE ${where}`
}
