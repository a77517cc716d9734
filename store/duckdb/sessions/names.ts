import type { DuckDBConnection } from '@duckdb/node-api'
import { MOST_NAMES, type NameQuery, type Names, namesOf } from '../../sessions.ts'
import type { Bind } from '../../statement.ts'
import { selectBuilt } from './statement.ts'

export async function readNames(connection: DuckDBConnection, query: NameQuery): Promise<Names> {
  const rows = await selectBuilt<{ kind: keyof Names; name: string }>(connection, (bind) => {
    const scope = query.project ? `project = ${bind(query.project)}` : 'true'
    const common = (kind: keyof Names, table: string, where: string): string => `
      (SELECT '${kind}' AS kind, ${kind} AS name, count(*) AS uses FROM internal.${table}
       WHERE ${kind} <> '' AND ${where} GROUP BY ${kind} ORDER BY uses DESC, ${kind} LIMIT ${MOST_NAMES})`
    return `
      ${common('tool', 'tool_calls', scope)}
      UNION ALL ${common('model', 'model_calls', scope)}
      UNION ALL ${common('project', 'turns', 'true')}
      UNION ALL (${usersWithWords(bind, query, scope)})
      ORDER BY uses DESC, name`
  })
  return namesOf(rows)
}

function usersWithWords(bind: Bind, { words, usersPerWord }: NameQuery, scope: string): string {
  return String.raw`
    WITH typed AS (SELECT list(lower(word)) AS words FROM (SELECT unnest(${bind(words)}) AS word)),
    users AS (
      SELECT user_id, count(*) AS uses,
        list_distinct(regexp_extract_all(lower(nfc_normalize(user_id)), '[\pL\pM\pN]+')) AS pieces
      FROM internal.turns WHERE user_id <> '' AND ${scope} GROUP BY user_id),
    fitting AS (
      SELECT user_id, uses, len(pieces) AS size, list_intersect(pieces, words) AS shared FROM users, typed
      WHERE list_has_any(pieces, words))
    SELECT DISTINCT 'user', user_id, uses FROM (SELECT *, unnest(shared) AS word FROM fitting)
    QUALIFY row_number() OVER (PARTITION BY word ORDER BY len(shared) = size DESC, len(shared) DESC, uses DESC, user_id)
      <= ${bind(usersPerWord)}`
}
