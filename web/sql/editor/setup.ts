import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { bracketMatching, syntaxHighlighting } from '@codemirror/language'
import type { Extension } from '@codemirror/state'
import { EditorView, keymap, lineNumbers } from '@codemirror/view'
import { tagHighlighter, tags } from '@lezer/highlight'
import type { View } from '../schema.ts'
import { completeSql } from './completion.ts'
import { DUCKDB } from './dialect.ts'

const HIGHLIGHTER = tagHighlighter([
  { tag: tags.keyword, class: 'sql-keyword' },
  { tag: [tags.standard(tags.name), tags.typeName], class: 'sql-function' },
  { tag: tags.string, class: 'sql-string' },
  { tag: [tags.number, tags.bool, tags.null], class: 'sql-literal' },
  { tag: tags.comment, class: 'sql-comment' },
])

export function editorSetup(viewsNow: () => View[]): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? ''),
    DUCKDB,
    syntaxHighlighting(HIGHLIGHTER),
    lineNumbers(),
    EditorView.lineWrapping,
    history(),
    bracketMatching(),
    closeBrackets(),
    autocompletion({ override: [completeSql(viewsNow)], icons: false }),
    keymap.of([
      // With no completion on offer, Tab moves on as it does in any field.
      { key: 'Tab', run: acceptCompletion },
      ...closeBracketsKeymap,
      // That key is left for the page to run the query with.
      ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
      ...historyKeymap,
    ]),
  ]
}
