import { useSearch } from '@tanstack/react-router'

const STATES = ['regressed', 'resolved', 'muted'] as const

/** What the query string can hold. */
export interface Search {
  project?: string | undefined
  page?: number | undefined
  /** The issues to list, if not all that are open or regressed. */
  state?: (typeof STATES)[number] | undefined
  withOtherTraces?: boolean | undefined
  /** The turn of a session to scroll to. */
  turn?: string | undefined
  /** The selected span. On a turn's page the trace may be left out. */
  trace?: string | undefined
  span?: string | undefined
}

/** The router's own parser guesses types, and would make a number of the project "123". */
export function parseSearch(query: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(query))
}

export function stringifySearch(search: Record<string, unknown>): string {
  const given = Object.entries(search).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString()
  return query && `?${query}`
}

export function readSearch(raw: Record<string, unknown>): Search {
  const text = (key: string): string | undefined => String(raw[key] ?? '') || undefined
  const page = Number(raw.page)
  return {
    project: text('project'),
    page: Number.isInteger(page) && page > 1 && page < 1e9 ? page : undefined,
    state: STATES.find((state) => state === raw.state),
    withOtherTraces: text('withOtherTraces') === 'true' || undefined,
    turn: text('turn')?.toLowerCase(),
    trace: text('trace')?.toLowerCase(),
    span: text('span')?.toLowerCase(),
  }
}

export function usePageSearch(): Search {
  return useSearch({ from: '__root__' })
}
