import './composer.css'
import { ArrowUp, Crosshair, Plus, Square, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from 'react'
import { formatCount } from '../ui/format.ts'
import { changePanel, usePanel } from './panel.ts'

interface ComposerProps {
  /** Null when none is set. */
  model: string | null | undefined
  /** What the page is about, if anything. */
  page: string
  isPageSent: boolean
  onSendPage(isSent: boolean): void
  /** Each is missing while it cannot be done. */
  onAsk: ((question: string) => void) | undefined
  onStop: (() => void) | undefined
}

const MAX_QUESTION = 10_000
/** Safari ends a composition before it sends the key that ended it, and marks that key with this code. */
const IME_KEY = 229

export function Composer({ model, page, isPageSent, onSendPage, onAsk, onStop }: ComposerProps): ReactNode {
  const typed = usePanel((panel) => panel.typed)
  const wantsFocus = usePanel((panel) => panel.wantsFocus)
  const field = useRef<HTMLTextAreaElement>(null)
  useEffect(() => {
    if (!wantsFocus) return
    field.current?.focus()
    changePanel({ wantsFocus: false })
  }, [wantsFocus])
  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text
  useLayoutEffect(() => {
    if (!field.current) return
    field.current.style.height = 'auto'
    field.current.style.height = `${field.current.scrollHeight}px`
  }, [typed])

  const question = typed.trim()
  const excess = question.length - MAX_QUESTION
  const send = onAsk && question && excess <= 0 ? () => onAsk(question) : undefined
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === IME_KEY) return
    event.preventDefault()
    send?.()
  }

  return (
    <div className="composer">
      {page && (
        <div className="composer-page" data-sent={isPageSent}>
          <Crosshair size={12} />
          <bdi className="truncate" title={page}>
            {page}
          </bdi>
          <button
            type="button"
            aria-label={isPageSent ? 'Ask without this page' : 'Ask about this page'}
            title={isPageSent ? 'Ask without this page' : 'Ask about this page'}
            onClick={() => onSendPage(!isPageSent)}
          >
            {isPageSent ? <X size={12} /> : <Plus size={12} />}
          </button>
        </div>
      )}
      <textarea
        ref={field}
        rows={1}
        dir="auto"
        aria-label="Question"
        enterKeyHint="send"
        placeholder={model === null ? 'Set a model to ask a question' : 'Ask about your traces…'}
        value={typed}
        onChange={({ target }) => changePanel({ typed: target.value })}
        onKeyDown={onKeyDown}
      />
      <div className="composer-bar">
        {excess > 0 ? (
          <span role="alert">{formatCount(excess, 'character')} too many</span>
        ) : (
          <span className="truncate">{model}</span>
        )}
        {/* One button, so that the focus stays on it when it changes. */}
        <button
          type="button"
          aria-label={onStop ? 'Stop' : 'Send'}
          title={onStop ? 'Stop' : 'Send (Enter)'}
          aria-disabled={!(onStop ?? send)}
          onClick={({ detail }) => detail < 2 && (onStop ?? send)?.()}
        >
          {onStop ? <Square size={10} fill="currentColor" /> : <ArrowUp size={14} />}
        </button>
      </div>
    </div>
  )
}
