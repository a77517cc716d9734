import type { Dialect } from '../data/sql-schema.ts'
import { isIdColumn } from './result/values.ts'
import { sourcesOf, tokenize } from './tokens.ts'

export type AsRule = { sql: string } | { error: string; hint: string }

const RULE_COLUMNS = ['turn_id', 'span_ids', 'message', 'group_by']
/** Columns that name a cause, which is what an issue groups by. */
const CAUSES = ['tool', 'model', 'agent']
const TOLD_COLUMNS = 4

/** The query as a rule's SQL: as it is if it has a rule's columns, else wrapped in a SELECT that supplies them. */
export function asRule(sql: string, columns: string[], dialect: Dialect = 'duckdb'): AsRule {
  const names = columns.map((name) => name.toLowerCase())
  const tokens = tokenize(sql)
  const isCte = (name: string): boolean =>
    tokens.some(({ text }, at) => text === name && tokens[at + 1]?.text === 'as' && tokens[at + 2]?.text === '(')
  const outcome = sourcesOf(sql).find(
    ({ name }) => ['findings', 'issues', 'reports', 'labels', 'scores'].includes(name) && !isCte(name),
  )
  if (outcome) {
    return {
      error: `A rule cannot read ${outcome.name}`,
      hint: 'What a rule finds must follow from the spans alone. Read from turns, tool_calls, model_calls, messages or spans.',
    }
  }
  if (!names.includes('turn_id')) {
    return {
      error: 'A rule needs a turn_id column',
      hint: 'Each row becomes a finding in that turn. Select turn_id, add it to any GROUP BY, and run the query again.',
    }
  }
  if (RULE_COLUMNS.every((name) => names.includes(name))) return { sql }

  const told = [...new Set(columns)].filter((name) => !isIdColumn(name) && !/^(project|group_by)$/i.test(name))
  const facts = told.slice(0, TOLD_COLUMNS).map((name) => factOf(name, dialect))
  const supplied: Record<string, string> = {
    span_ids: names.includes('span_id') ? '[span_id]' : '[]',
    message: facts.length > 0 ? joined(facts, dialect) : "'The turn matches the query'",
    group_by: CAUSES.find((name) => names.includes(name)) ?? 'NULL',
  }
  const selected = RULE_COLUMNS.map((name) => (names.includes(name) ? name : `${supplied[name]} AS ${name}`))
  const inner = sql.slice(0, tokens.find(({ text }) => text === ';')?.from)
  return { sql: `SELECT ${selected.join(',\n       ')}\nFROM (\n${inner.trim()}\n) AS matches` }
}

/** A rule sees a batch of turns at a time, so "the top 20" would flag the top 20 of every batch. */
export function hasLimit(sql: string): boolean {
  return tokenize(sql).some(({ text }) => text === 'limit')
}

/** NULL where the column is. */
function factOf(name: string, dialect: Dialect): string {
  const column = quoted(name, '"', dialect)
  return `${quoteText(`${name}: `, dialect)} || ${dialect === 'duckdb' ? `${column}::VARCHAR` : `toString(${column})`}`
}

function joined(texts: string[], dialect: Dialect): string {
  return dialect === 'duckdb'
    ? `concat_ws(', ', ${texts.join(', ')})`
    : `arrayStringConcat([${texts.join(', ')}], ', ')`
}

export function quoteText(text: string, dialect: Dialect = 'duckdb'): string {
  return quoted(text, "'", dialect)
}

function quoted(text: string, mark: string, dialect: Dialect): string {
  const escaped = dialect === 'clickhouse' ? text.replaceAll('\\', '\\\\') : text
  return mark + escaped.replaceAll(mark, mark + mark) + mark
}
