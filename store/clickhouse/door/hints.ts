import type { ClickHouseError } from '@clickhouse/client'
import { unknownColumn, unknownView } from '../../door/hints.ts'
import { SqlError, type ViewSchema } from '../../sql.ts'

const HINTS: Record<string, string> = {
  SYNTAX_ERROR: "Check the syntax: it is ClickHouse's SQL, one statement, with 'text' in single quotes.",
  UNKNOWN_FUNCTION:
    "It is ClickHouse's SQL, in which most functions' names are in camelCase: JSONExtractString, countIf, argMax.",
  ILLEGAL_AGGREGATION:
    'An alias hides the column of its name, even in its own SELECT. Give the aggregate another name.',
  MEMORY_LIMIT_EXCEEDED: 'Narrow it by project and start_time, or aggregate before you join.',
}

/** Turns ClickHouse's error into ours. `views` are those that the query names. */
export function explain({ message, type = '' }: ClickHouseError, views: ViewSchema[]): SqlError {
  if (/^Cannot convert string .* to type DateTime/.test(message))
    return new SqlError(message.trim().slice(0, 500), "Write a time as '2026-03-02 09:30:00', in UTC and with no Z.")
  const [, table] = /Unknown table expression identifier '([^']+)'/.exec(message) ?? []
  if (table) return unknownView(table)
  const [, column] =
    /(?:Unknown expression (?:or function )?identifier|Identifier) [`'](?:\w+\.)?([^`']+)[`']/.exec(message) ?? []
  if (column && views.length > 0)
    return unknownColumn(column, new Map(views.map(({ name, columns }) => [name, columns.map((one) => one.name)])))
  // The scope is the whole statement, with what was put around it.
  const [said = message] = message.split(
    /[.:]? +(?:In scope|in scope|In query|in query|while executing|Expected one of)/,
  )
  const [maybe = ''] = /Maybe you meant: \[.*?\]/.exec(message) ?? []
  const hint =
    HINTS[type] ??
    (type.startsWith('CANNOT_PARSE')
      ? 'toFloat64OrNull and its like give NULL for values that do not convert.'
      : undefined)
  return new SqlError(
    said.trim().slice(0, 500),
    `${hint ?? 'DESCRIBE turns lists the columns and types of a view.'} ${maybe}`.trim(),
  )
}
