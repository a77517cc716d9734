import { unknownColumn } from '../../door/hints.ts'
import { SqlError } from '../../sql.ts'

/** Turns DuckDB's message into ours. `columns` are those of the views that the query names. */
export function explain(message: string, columns: Map<string, string[]>): SqlError {
  const [, missing] = /(?:Referenced column|does not have a column named|Column) "([^"]+)"(?! must)/.exec(message) ?? []
  if (missing && columns.size > 0 && /not found|does not (have|exist)/.test(message)) {
    return unknownColumn(missing, columns)
  }
  const [error = message, ...advice] = (message.split(/\n+LINE \d+:/)[0] ?? message).split('\n').filter(Boolean)
  const hint = /Malformed JSON/.test(error)
    ? 'Not every value is JSON. Guard it: CASE WHEN json_valid(x) THEN x ->> … END.'
    : /Conversion Error/.test(error)
      ? 'TRY_CAST gives NULL for values that do not convert.'
      : advice.slice(0, 6).join(' ').replace(/\s+/g, ' ') || 'DESCRIBE turns lists the columns and types of a view.'
  return new SqlError(error.replace(/^[\w ]+ Error: /, '').slice(0, 500), hint)
}
