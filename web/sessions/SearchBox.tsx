import { Search } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useCommand } from '../keys/commands.ts'
import { Kbd } from '../ui/Kbd.tsx'
import { useChangeSearch, useSessionsSearch } from './search.ts'

const PAUSE_MS = 300

export function SearchBox(): ReactNode {
  const { q = '' } = useSessionsSearch()
  const change = useChangeSearch()
  const input = useRef<HTMLInputElement>(null)
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined)
  const [typed, setTyped] = useState(q)
  /** What this box last put in the URL. Until the box is left, more typing takes its place in the history. */
  const sent = useRef<string>(undefined)
  useCommand({ label: 'Search sessions', keys: '/', run: () => input.current?.select() })
  useEffect(() => () => clearTimeout(timer.current), [])
  useEffect(() => {
    if (q === sent.current) return
    sent.current = undefined
    setTyped(q)
  }, [q])

  function send(text: string): void {
    clearTimeout(timer.current)
    if (text.trim() === (sent.current ?? q)) return
    const replace = sent.current !== undefined
    sent.current = text.trim()
    change({ q: sent.current || undefined }, { replace })
  }

  function type(text: string, isComposing: boolean): void {
    setTyped(text)
    clearTimeout(timer.current)
    if (!isComposing) timer.current = setTimeout(() => send(text), PAUSE_MS)
  }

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
        value={typed}
        onChange={(event) => type(event.target.value, (event.nativeEvent as InputEvent).isComposing)}
        onCompositionEnd={(event) => type(event.currentTarget.value, false)}
        onFocus={() => {
          sent.current = undefined
        }}
        onBlur={() => send(typed)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return
          // Both hand the keys back to the list. A search field would also clear itself on Escape.
          event.preventDefault()
          event.currentTarget.blur()
        }}
      />
      {!typed && <Kbd keys="/" />}
    </label>
  )
}
