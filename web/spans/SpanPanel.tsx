import './panel.css'
import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useCallback, useEffect, useRef } from 'react'
import { useSpan } from '../data/turns.ts'
import type { Search } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Icon } from '../ui/Icon.tsx'
import { Loaded } from '../ui/states.tsx'
import { SpanDetails } from './SpanDetails.tsx'
import type { SpanAddress } from './SpanLink.tsx'

export function SpanPanel({ traceId, spanId }: SpanAddress): ReactNode {
  const query = useSpan(traceId, spanId)
  const navigate = useNavigate()
  const panel = useRef<HTMLElement>(null)
  const close = useCallback(
    () =>
      navigate({
        to: '.',
        search: (search: Search) => ({ ...search, trace: undefined, span: undefined }),
        replace: true,
        resetScroll: false,
      }),
    [navigate],
  )

  useEffect(() => {
    const onKey = (event: KeyboardEvent): unknown => event.key === 'Escape' && close()
    document.addEventListener('keydown', onKey)
    return () => document.removeEventListener('keydown', onKey)
  }, [close])

  // The panel comes last in the page, so a keyboard needs taking there and back.
  useEffect(() => {
    const opener = document.activeElement
    panel.current?.focus({ preventScroll: true })
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true })
    }
  }, [])

  return (
    <aside ref={panel} className="span-panel" aria-label="Span" tabIndex={-1}>
      <header>
        <h2 className="truncate">{query.data?.name || 'Span'}</h2>
        <Button aria-label="Close" title="Close (Esc)" onClick={close}>
          <Icon name="close" />
        </Button>
      </header>
      <Loaded query={query}>{(span) => <SpanDetails key={`${traceId} ${spanId}`} span={span} />}</Loaded>
    </aside>
  )
}
