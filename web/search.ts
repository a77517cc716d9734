import { useSearch } from '@tanstack/react-router'

// A view keeps its state in the query string. Each screen reads its own keys, in a search.ts of its own.

export type RawSearch = Record<string, unknown>

/** What every page takes. */
export interface Search {
  project?: string | undefined
}

/** The router's own parser guesses types, and would make a number of the project "123". */
export function parseSearch(query: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(query))
}

export function stringifySearch(search: RawSearch): string {
  const given = Object.entries(search).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString()
  return query && `?${query}`
}

export function textOf(value: unknown): string | undefined {
  return String(value ?? '') || undefined
}

export function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value))
  return Number.isFinite(number) ? number : undefined
}

export function flagOf(value: unknown): true | undefined {
  return textOf(value) === 'true' || undefined
}

export function oneOf<Choice extends string>(choices: readonly Choice[], value: unknown): Choice | undefined {
  return choices.find((choice) => choice === value)
}

export function readSearch(raw: RawSearch): Search {
  return { project: textOf(raw.project) }
}

export function usePageSearch(): Search {
  return useSearch({ from: '__root__' })
}
