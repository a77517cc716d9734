import { Search } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { useCommand } from '../keys/commands.ts'
import { formatCount } from '../ui/format.ts'
import { useTyping } from '../ui/typing.ts'
import { useSelect, useTrace } from './context.ts'
import type { Found } from './find.ts'
import { useChangeSearch, useTraceSearch } from './search.ts'

/** Enter goes to the next match, and with Shift to the one before. */
export function FindBox({ found: { sought, targets, truncated, error } }: { found: Found }): ReactNode {
  const { q = '' } = useTraceSearch()
  const { selection } = useTrace()
  const change = useChangeSearch()
  const select = useSelect()
  const input = useRef<HTMLInputElement>(null)
  const typing = useTyping(q, (text) => change({ q: text || undefined }))
  useCommand({ label: 'Find in this trace', keys: '/', run: () => input.current?.select() })

  const at = targets.findIndex(
    ({ turn, span, item }) =>
      turn === selection?.story.id && (item ? item === selection?.entry?.key : span === selection?.span.spanId),
  )
  function go(by: number): void {
    const next = targets.at(at < 0 ? Math.min(0, by) : (at + by) % targets.length)
    if (next) select(next)
  }
  const count = `${formatCount(targets.length)}${truncated ? '+' : ''}`
  return (
    <search className="find-box">
      <Search size={14} />
      <input
        ref={input}
        aria-label="Find in this trace"
        placeholder="Find"
        maxLength={500}
        {...typing}
        onKeyDown={({ key, shiftKey, nativeEvent, currentTarget }) => {
          if (key === 'Enter' && !nativeEvent.isComposing) go(shiftKey ? -1 : 1)
          if (key === 'Escape') currentTarget.blur()
        }}
      />
      <output className="muted" title={error?.message}>
        {error && 'Failed'}
        {sought && (at < 0 ? `${count} found` : `${formatCount(at + 1)} of ${count}`)}
      </output>
    </search>
  )
}
