import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { bracketMatching, syntaxHighlighting } from '@codemirror/language'
import type { Extension, Transaction } from '@codemirror/state'
import { EditorView, keymap, lineNumbers } from '@codemirror/view'
import { tagHighlighter, tags } from '@lezer/highlight'
import type { View } from '../../data/sql-schema.ts'
import { completeSql } from './completion.ts'
import { DUCKDB } from './dialect.ts'

const HIGHLIGHTER = tagHighlighter([
  { tag: tags.keyword, class: 'sql-keyword' },
  { tag: [tags.standard(tags.name), tags.typeName], class: 'sql-function' },
  { tag: tags.string, class: 'sql-string' },
  { tag: [tags.number, tags.bool, tags.null], class: 'sql-literal' },
  { tag: tags.comment, class: 'sql-comment' },
])

/** Left to itself, Chromium keeps the colour of replaced text in an inline style, which the page's policy refuses. */
function typeOverSelection({ inputType, data: text }: InputEvent, view: EditorView): boolean {
  const selection = getSelection()
  if (inputType !== 'insertText' || text === null || selection?.type !== 'Range') return false
  // CodeMirror hears of a new selection a moment late.
  if (view.state.selection.main.empty) {
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0)
    view.dispatch({
      selection: { anchor: view.posAtDOM(startContainer, startOffset), head: view.posAtDOM(endContainer, endOffset) },
    })
  }
  const { from, to } = view.state.selection.main
  const typed = (): Transaction =>
    view.state.update(view.state.replaceSelection(text), { userEvent: 'input.type', scrollIntoView: true })
  const isHandled = view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, text, typed))
  if (!isHandled) view.dispatch(typed())
  return true
}

export function editorSetup(viewsNow: () => View[]): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? ''),
    DUCKDB,
    syntaxHighlighting(HIGHLIGHTER),
    lineNumbers(),
    EditorView.lineWrapping,
    EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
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
