import { useNavigate, useSearch } from '@tanstack/react-router'
import { useCallback } from 'react'
import { oneOf, type RawSearch, type Search, textOf } from '../search.ts'

const TABS = ['compare', 'attributes', 'events'] as const

/** What is selected. The transcript, the timeline and the tree all show it. */
export interface Target {
  /** On a session's page. Alone, it is the turn to scroll to. */
  turn?: string | undefined
  span?: string | undefined
  /** A row of the transcript, where several share a span. */
  item?: string | undefined
  /** Without an item, it selects what proves the finding. Besides an id it takes `first` and `last`. */
  finding?: string | undefined
}

export interface TraceSearch extends Search, Target {
  view?: 'tree' | undefined
  tab?: (typeof TABS)[number] | undefined
  /** The call to compare the selected one with. */
  versus?: string | undefined
  /** The stretch of the turn that is in view, such as 1200-3400, in milliseconds from its start. */
  zoom?: string | undefined
  /** Text to find. */
  q?: string | undefined
}

export function readTraceSearch(raw: RawSearch): TraceSearch {
  const id = (key: string): string | undefined => textOf(raw[key])?.trim().toLowerCase()
  return {
    turn: id('turn'),
    span: id('span'),
    item: id('item'),
    finding: id('finding'),
    view: oneOf(['tree'], raw.view),
    tab: oneOf(TABS, raw.tab),
    versus: id('versus'),
    zoom: textOf(raw.zoom),
    q: textOf(raw.q),
  }
}

export function useTraceSearch(): TraceSearch {
  return useSearch({ strict: false })
}

type Change = TraceSearch | ((latest: TraceSearch) => TraceSearch)

/** Looking around a trace replaces the history's entry, so Back leads to where the reader came from. */
export function useChangeSearch(): (change: Change) => void {
  const navigate = useNavigate()
  return useCallback(
    (change) => {
      const search = (latest: TraceSearch): TraceSearch => ({
        ...latest,
        ...(typeof change === 'function' ? change(latest) : change),
      })
      navigate({ to: '.', search, replace: true, resetScroll: false })
    },
    [navigate],
  )
}
