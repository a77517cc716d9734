import { type FilterValue, MOST_NAMES, type NameQuery, type Names, namesOf, type ValueQuery } from '../../sessions.ts'
import { allOf, type Bind, built } from '../../statement.ts'
import { searchPatterns } from '../../text-search.ts'
import type { Database } from '../database.ts'
import { IN_PROJECT, matches } from '../fragments.ts'
import { hasCall, matching, SESSION_KEY, scoped } from './matching.ts'

export function readValues(database: Database, query: ValueQuery): Promise<FilterValue[]> {
  const { key, containing = '', limit } = query
  // Which call must have failed depends on the value, so the values of a call see to that themselves.
  const others = { ...query, [key]: undefined, failed: query.failed && key !== 'tool' && key !== 'model' }
  const options = { now: Date.now() }
  return database.select(
    ...built((bind) => {
      const turns = `(
        SELECT * FROM ${scoped(bind, others, options)}
        WHERE ${key === 'user' ? 'true' : 'meets'} AND ${SESSION_KEY} IN (SELECT key FROM ${matching(bind, others, options)}))`
      const fits = searchPatterns(containing).map((pattern) => matches("concat(value, ' ', label)", bind(pattern)))
      return `
        SELECT value, argMax(label_, (start_time, turn_id)) AS label, uniqExact(${SESSION_KEY}) AS sessions, toBool(min(is_models)) AS by_model
        FROM (${valuesOf(bind, query, turns)}) WHERE value != '' GROUP BY value HAVING ${allOf(fits)}
        ORDER BY value = ${bind(containing.trim())} DESC, sessions DESC, value LIMIT ${bind(limit)}`
    }),
  )
}

function valuesOf(bind: Bind, query: ValueQuery, turns: string): string {
  const { key, failed } = query
  const ofTurn = 'project, session_id, turn_id, start_time'
  if (key === 'rule' || key === 'issue') {
    const [value, label] = key === 'rule' ? ['rule', 'rule'] : ['issue_id', 'title']
    return `
      SELECT * FROM (SELECT ${ofTurn} FROM ${turns}) t JOIN (
        SELECT turn_id, toString(${value}) AS value, toString(${label}) AS label_, model IS NOT NULL AS is_models FROM internal.findings) f
      USING (turn_id)`
  }
  const other = key === 'tool' ? 'model' : 'tool'
  const otherFailed = query[other] ? hasCall(bind, other, query[other], true) : 'false'
  const value =
    key === 'user'
      ? "ifNull(user_id, '')"
      : `arrayJoin(${failed ? `if(${otherFailed}, ${key}s, failed_${key}s)` : `${key}s`})`
  return `SELECT ${ofTurn}, toString(${value}) AS value, value AS label_, 0 AS is_models FROM ${turns}`
}

const common = (kind: keyof Names, table: string, where: string): string => `(
  SELECT '${kind}' AS kind_, assumeNotNull(toString(${kind})) AS name_, count() AS uses FROM internal.${table}
  WHERE ${kind} != '' AND ${where} GROUP BY name_ ORDER BY uses DESC, name_ LIMIT ${MOST_NAMES})`

const USERS = `(
  SELECT DISTINCT 'user', name_, uses FROM (
    SELECT * FROM (
      SELECT assumeNotNull(user_id) AS name_, count() AS uses,
        arrayDistinct(extractAll(lowerUTF8(normalizeUTF8NFC(name_)), $pieces)) AS pieces,
        arrayFilter(piece -> piece IN $words, pieces) AS shared
      FROM internal.turns WHERE user_id != '' AND ${IN_PROJECT} GROUP BY name_)
    ARRAY JOIN shared AS word
    ORDER BY length(shared) = length(pieces) DESC, length(shared) DESC, uses DESC, name_ LIMIT $usersPerWord BY word))`

export async function readNames(database: Database, { project, words, usersPerWord }: NameQuery): Promise<Names> {
  const parts = [
    common('tool', 'tool_calls', IN_PROJECT),
    common('model', 'model_calls', IN_PROJECT),
    common('project', 'turns', 'true'),
    USERS,
  ]
  return namesOf(
    await database.select(`SELECT * FROM (${parts.join(' UNION ALL ')}) ORDER BY uses DESC, name_`, {
      project: project || null,
      words: words.map((word) => word.toLowerCase()),
      usersPerWord,
      pieces: String.raw`[\pL\pM\pN]+`,
    }),
  )
}
