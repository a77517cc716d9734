import { useSearch } from '@tanstack/react-router'
import { type RawSearch, type Search, textOf } from '../search.ts'

export interface TraceSearch extends Search {
  /** The turn of a session to scroll to. */
  turn?: string | undefined
  /** The selected span. On a turn's page the trace may be left out. */
  trace?: string | undefined
  span?: string | undefined
  /** Selects what proves this finding. */
  finding?: string | undefined
  /** Text to find. */
  q?: string | undefined
}

export function readTraceSearch(raw: RawSearch): TraceSearch {
  const id = (key: string): string | undefined => textOf(raw[key])?.toLowerCase()
  return { turn: id('turn'), trace: id('trace'), span: id('span'), finding: id('finding'), q: textOf(raw.q) }
}

export function useTraceSearch(): TraceSearch {
  return useSearch({ strict: false })
}
