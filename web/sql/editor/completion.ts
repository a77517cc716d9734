import { type Completion, type CompletionSource, ifNotIn } from '@codemirror/autocomplete'
import { keywordCompletionSource } from '@codemirror/lang-sql'
import type { View } from '../../data/sql-schema.ts'
import { endsBeforeSource, sourcesOf, tokenize } from '../tokens.ts'
import { DUCKDB, FUNCTIONS } from './dialect.ts'

const WORD = /[\p{L}\p{N}_]*$/u

const keywords = keywordCompletionSource(DUCKDB, true, (word) =>
  FUNCTIONS.includes(word.toLowerCase()) ? { label: word.toLowerCase(), detail: 'function' } : { label: word },
)

/** CodeMirror's own source knows columns only after a dot, and aliases only outside subqueries. */
export function completeSql(viewsNow: () => View[]): CompletionSource {
  return ifNotIn(['String', 'LineComment', 'BlockComment', 'Number'], async (context) => {
    const sql = context.state.doc.toString()
    const from = context.matchBefore(WORD)?.from ?? context.pos
    if (from === context.pos && sql[from - 1] !== '.' && !context.explicit) return null
    const { names, only } = namesAt(sql, from, viewsNow())
    const words = only ? [] : ((await keywords(context))?.options ?? [])
    // After a whole keyword such as `in`, Enter must not bring the column `input`.
    const typed = sql.slice(from, context.pos)
    const isTyped = ({ label }: Completion): boolean => label.toLowerCase() === typed.toLowerCase()
    const options = [...names, ...words].map((option) =>
      isTyped(option) ? { ...option, label: typed, boost: 2 } : option,
    )
    return { from, options }
  })
}

/** The names that fit a word which starts at `from`, and whether nothing else does. */
export function namesAt(sql: string, from: number, views: View[]): { names: Completion[]; only: boolean } {
  const before = sql.slice(0, from)
  const sources = sourcesOf(sql).toSorted((a, b) => Math.abs(a.from - from) - Math.abs(b.from - from))
  const viewNamed = (name: string | undefined): View[] => views.filter((view) => view.name === name)

  if (before.endsWith('.')) {
    const owner = tokenize(before).at(-2)?.text
    return { names: columnsOf(viewNamed(sources.find(({ alias }) => alias === owner)?.name ?? owner)), only: true }
  }
  if (endsBeforeSource(before)) {
    const ctes = [...before.matchAll(/(\w+)\s+as\s*\(/gi)].map(([, label = '']) => ({ label, detail: 'CTE' }))
    const known = views.map(({ name, description }) => ({ label: name, detail: 'view', info: description, boost: 1 }))
    return { names: [...known, ...ctes], only: true }
  }
  const read = sources.flatMap(({ name }) => viewNamed(name))
  const owners = sources.map(({ name, alias }) => ({ label: alias ?? name, detail: alias ? name : 'view' }))
  // Columns are usually written before their FROM.
  return { names: [...columnsOf(read.length > 0 ? read : views), ...owners], only: false }
}

function columnsOf(views: View[]): Completion[] {
  const columns = views.flatMap((view) => view.columns)
  return columns
    .filter((column) => columns.find(({ name }) => name === column.name) === column)
    .map(({ name, type, description }) => ({
      label: name,
      detail: type.toLowerCase(),
      boost: 1,
      // A name can mean something else in another view.
      ...(description && columns.every((other) => other.name !== name || other.description === description)
        ? { info: description.replaceAll('`', '') }
        : {}),
    }))
}
