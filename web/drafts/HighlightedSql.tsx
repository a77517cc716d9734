import '../sql/editor/editor.css'
import { highlightingFor } from '@codemirror/language'
import { EditorState } from '@codemirror/state'
import { type Highlighter, highlightCode } from '@lezer/highlight'
import { memo, type ReactNode } from 'react'
import { DUCKDB } from '../sql/editor/dialect.ts'
import { editorSetup } from '../sql/editor/setup.ts'

const EDITOR = EditorState.create({ extensions: editorSetup(() => []) })
const AS_IN_EDITOR: Highlighter = { style: (tags) => highlightingFor(EDITOR, tags) }

export default memo(function HighlightedSql({ sql }: { sql: string }): ReactNode {
  const parts: ReactNode[] = []
  highlightCode(
    sql,
    DUCKDB.language.parser.parse(sql),
    AS_IN_EDITOR,
    (text, classes) =>
      parts.push(
        <span key={parts.length} className={classes || undefined}>
          {text}
        </span>,
      ),
    () => parts.push('\n'),
  )
  return parts
})
