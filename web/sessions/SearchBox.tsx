import { Search } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { useCommand } from '../keys/commands.ts'
import { Kbd } from '../ui/Kbd.tsx'
import { useTyping } from '../ui/typing.ts'
import { useChangeSessionsSearch, useSessionsSearch } from './search.ts'

export function SearchBox(): ReactNode {
  const { q = '' } = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const input = useRef<HTMLInputElement>(null)
  /** What this box last put in the URL. Until the box is left, more typing takes its place in the history. */
  const sent = useRef<string>(undefined)
  const typing = useTyping(q, (text) => {
    change({ q: text || undefined }, { replace: sent.current === q })
    sent.current = text
  })
  useCommand({ label: 'Search sessions', keys: '/', run: () => input.current?.select() })

  return (
    <label className="session-search" title='All words must occur. "Quotes" keep words together. An id works too.'>
      <Search size={14} />
      <input
        ref={input}
        type="search"
        dir="auto"
        aria-label="Search sessions"
        placeholder="Search messages, tool calls and ids"
        maxLength={500}
        {...typing}
        onFocus={() => {
          sent.current = undefined
        }}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return
          // Both hand the keys back to the list. A search field would also clear itself on Escape.
          event.preventDefault()
          event.currentTarget.blur()
        }}
      />
      {!typing.value && <Kbd keys="/" />}
    </label>
  )
}
