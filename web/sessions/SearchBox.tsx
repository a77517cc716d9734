import { useQuery, useQueryClient } from '@tanstack/react-query'
import { Search } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from 'react'
import { readingQuery } from '../data/sessions.ts'
import { useCommand } from '../keys/commands.ts'
import { Kbd } from '../ui/Kbd.tsx'
import { useSettled } from '../ui/typing.ts'
import { type Offer, Offers, offersFor } from './Offers.tsx'
import { requestFor } from './plain.ts'
import { type PlainFiltering, useOnReturn } from './plain-filter.ts'
import { useChangeSessionsSearch, useSessionsSearch } from './search.ts'

/** Searches the text as it is typed, unless it plainly is a filter. Either way, the other is offered under it. */
export function SearchBox({ onFilter }: { onFilter: PlainFiltering['apply'] }): ReactNode {
  const { q = '', project } = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const client = useQueryClient()
  const id = useId()
  const input = useRef<HTMLInputElement>(null)
  /** What is being typed. Once it is taken or the box is left, the address has the say again. */
  const [draft, setDraft] = useState<string>()
  const [isComposing, setIsComposing] = useState(false)
  const [pointed, setPointed] = useState<string>()
  /** All of one draft is one step of the history. */
  const hasStep = useRef(false)
  const isTaken = useRef(false)

  const text = draft?.trim() ?? ''
  const settled = useSettled(isComposing ? '' : text)
  const query = useQuery({ ...readingQuery(requestFor(settled, project)), enabled: settled !== '' })
  const isRead = settled === text && (text === '' || !query.isPending)
  // The offers of a moment ago stay in view, so that the list does not flicker with each key.
  const [shown, setShown] = useState<{ text: string; data: typeof query.data }>()
  if (isRead && (shown?.text !== text || shown.data !== query.data)) setShown({ text, data: query.data })
  const offers = offersFor(shown?.text ?? '', shown?.data)
  const active = offers.find(({ key }) => key === pointed) ?? offers[0]
  const isOpen = text !== '' && offers.length > 1

  async function searchFor(words: string): Promise<void> {
    if (words === q) return
    const replace = hasStep.current
    hasStep.current = true
    await change({ q: words || undefined }, { replace })
  }
  const wanted = draft === undefined || isComposing || !isRead ? undefined : offers[0]?.reading ? '' : text
  const follow = useEffectEvent(searchFor)
  useEffect(() => {
    if (wanted !== undefined && !isTaken.current) follow(wanted)
  }, [wanted])

  function endDraft(): void {
    setDraft(undefined)
    setPointed(undefined)
    setShown(undefined)
    hasStep.current = false
  }
  useOnReturn(endDraft)
  useCommand({ label: 'Search or filter sessions', keys: '/', run: () => input.current?.select() })

  /** Enter can come before the reading of what was typed. Without a key, it takes the first offer. */
  async function take(key: Offer['key'] | undefined): Promise<void> {
    if (isTaken.current) return
    isTaken.current = true
    // It hands the keys back to the list.
    input.current?.blur()
    const isNeeded = text !== '' && key !== 'search' && !isRead
    const reading = isNeeded
      ? await client.fetchQuery(readingQuery(requestFor(text, project))).catch(() => undefined)
      : query.data
    const current = offersFor(text, reading)
    const offer = key ? current.find((one) => one.key === key) : current[0]
    if (offer?.reading) onFilter(text, offer.reading, { replace: hasStep.current })
    else if (draft !== undefined) await searchFor(text)
    endDraft()
    isTaken.current = false
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.nativeEvent.isComposing) return
    if (step && isOpen && active) setPointed(offers.at((offers.indexOf(active) + step) % offers.length)?.key)
    else if (event.key === 'Enter') take(pointed)
    else if (event.key === 'Escape') take('search')
    else return
    // A search field would also clear itself on Escape.
    event.preventDefault()
  }

  return (
    <div className="session-search">
      <label title='All words must occur. "Quotes" keep words together. An id works too.'>
        <Search size={14} />
        <input
          ref={input}
          type="search"
          dir="auto"
          autoComplete="off"
          aria-label="Search sessions"
          aria-autocomplete="list"
          aria-controls={isOpen ? id : undefined}
          aria-activedescendant={isOpen ? `${id}-${active?.key}` : undefined}
          placeholder="Search, or filter: slowest sessions yesterday"
          maxLength={500}
          value={draft ?? q}
          onChange={(event) => {
            setDraft(event.target.value)
            setPointed(undefined)
          }}
          onCompositionStart={() => setIsComposing(true)}
          onCompositionEnd={() => setIsComposing(false)}
          onBlur={() => document.hasFocus() && take('search')}
          onKeyDown={onKeyDown}
        />
        {!(draft ?? q) && <Kbd keys="/" />}
      </label>
      {isOpen && (
        <Offers
          id={id}
          text={text}
          offers={offers}
          active={active}
          onPoint={({ key }) => setPointed(key)}
          onTake={({ key }) => take(key)}
        />
      )}
    </div>
  )
}
