import type { PlainFilter, Reading } from '../data/sessions.ts'
import { TIME_ZONE } from '../data/time-zone.ts'
import { activeFilters, without } from './filters.ts'
import { readSessionsSearch, type SessionsSearch } from './search.ts'

// What the server read in plain words, as keys of this page.

const NAME_OR_TEXT = ['tool', 'model', 'user', 'project', 'q']
const FILTER_WORDING = /(^|\s)(sessions?|tool|model|user|project|rule|by|using|mentioning)(:|\s|$)/i

export function requestFor(
  text: string,
  project: string | undefined,
): { text: string; project?: string | undefined; timeZone: string } {
  return { text, project, timeZone: TIME_ZONE }
}

/** Only the keys that it has. */
export function searchOf(filter: PlainFilter): SessionsSearch {
  const keys = Object.entries({ ...readSessionsSearch(filter), project: filter.project })
  return Object.fromEntries(keys.filter(([, value]) => value !== undefined))
}

/** A chip or a time range takes the place of the old one whole, so that no old bound contradicts a new one. */
export function changesFor(filter: PlainFilter): SessionsSearch {
  const search = searchOf(filter)
  const hasTime = search.from || search.to || search.last
  return {
    ...without([
      ...activeFilters(search).flatMap(({ keys }) => keys),
      ...(hasTime ? (['from', 'to', 'last'] as const) : []),
    ]),
    ...search,
  }
}

/**
 * Whether Enter takes the filter: all was understood, and it is not what people also search for, such as "error",
 * "refund" or "where is my order".
 */
export function isPlainlyFilter(text: string, { filter, unread }: Reading): boolean {
  const keys = Object.keys(filter)
  if (unread.length > 0 || keys.length === 0) return false
  const searchable = /\s/.test(text) ? NAME_OR_TEXT : [...NAME_OR_TEXT, 'failed', 'rule']
  return keys.some((key) => !searchable.includes(key)) || FILTER_WORDING.test(text.replace(/["“].*["”]/, ''))
}

/** Not where it would only be the search for the text again. */
export function isWorthOffering(text: string, { filter, unread, modelCanHelp }: Reading): boolean {
  if (modelCanHelp || unread.some(({ reason }) => reason !== 'unknown')) return true
  const keys = Object.keys(filter)
  return keys.some((key) => key !== 'q') || (keys.length > 0 && !/^["“„«「]/.test(text))
}

export function explain({ words, reason }: Reading['unread'][number]): string {
  const why = {
    unknown: '',
    ambiguous: ' (several fit)',
    negation: ' (a filter cannot exclude)',
    or: ' (a filter has no “or”)',
    conflict: ' (it conflicts with the rest)',
  }
  return `“${words}”${why[reason]}`
}
