import './editor.css'
import { closeCompletion } from '@codemirror/autocomplete'
import { isolateHistory } from '@codemirror/commands'
import { Transaction } from '@codemirror/state'
import { EditorView, placeholder } from '@codemirror/view'
import { type ReactNode, type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from 'react'
import { useSchema } from '../../data/sql-schema.ts'
import { editorSetup } from './setup.ts'

export interface EditorHandle {
  /** At the cursor. */
  insert(text: string): void
  focus(): void
  closeCompletion(): void
}

interface SqlEditorProps {
  value: string
  onChange(value: string): void
  describedBy?: string | undefined
  ref?: Ref<EditorHandle>
}

export function SqlEditor({ value, onChange, describedBy, ref }: SqlEditorProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null)
  const editor = useRef<EditorView>(null)
  const views = useSchema().data?.views
  const latest = useEffectEvent(() => ({ value, onChange, describedBy, views: views ?? [] }))

  useLayoutEffect(() => {
    const { value: doc, describedBy: hint } = latest()
    const view = new EditorView({
      parent: frame.current as HTMLElement,
      doc,
      selection: { anchor: doc.replaceAll('\r\n', '\n').length },
      extensions: [
        editorSetup(() => latest().views),
        placeholder('Write a SELECT. Ctrl+Space suggests views and columns.'),
        EditorView.contentAttributes.of({
          'aria-label': 'SQL',
          tabindex: '0',
          ...(hint && { 'aria-describedby': hint }),
        }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const isOurs = transactions.some((transaction) => transaction.annotation(Transaction.remote))
          if (docChanged && !isOurs) latest().onChange(state.doc.toString())
        }),
      ],
    })
    editor.current = view
    return () => view.destroy()
  }, [])

  // Replaced as an edit, so that undo brings back what an example or a link wrote over.
  useLayoutEffect(() => {
    const view = editor.current
    if (!view || view.state.doc.toString() === value) return
    const insert = view.state.toText(value)
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: [Transaction.remote.of(true), isolateHistory.of('full')],
    })
  }, [value])

  useImperativeHandle(ref, () => ({
    insert(text) {
      const view = editor.current
      if (!view) return
      const { from, to } = view.state.selection.main
      const gap = (at: number): string => (/\w/.test(view.state.sliceDoc(Math.max(at, 0), at + 1)) ? ' ' : '')
      view.dispatch(view.state.replaceSelection(gap(from - 1) + text + gap(to)), { scrollIntoView: true })
      view.focus()
    },
    focus: () => editor.current?.focus(),
    closeCompletion: () => editor.current && closeCompletion(editor.current),
  }))

  return <div ref={frame} className="sql-editor" />
}
