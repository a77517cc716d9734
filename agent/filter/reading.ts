import type { SessionFilter, SessionSort } from '../../store/sessions.ts'

/** Keys of the page /sessions, but with `from` and `to` in milliseconds. */
export interface Filter extends Omit<SessionFilter, 'last' | 'flagged' | 'failed' | 'issue' | 'withOtherTraces'> {
  /** Such as `90m` or `3d`. */
  last?: string | undefined
  flagged?: true | undefined
  failed?: true | undefined
  sort?: SessionSort | undefined
}

export const REASONS = ['unknown', 'ambiguous', 'negation', 'or', 'conflict'] as const
export type Reason = (typeof REASONS)[number]

/** Words that had no effect on the filter. */
export interface Unread {
  words: string
  reason: Reason
  /** What ambiguous words could mean. */
  choices: Filter[]
}

export interface Reading {
  filter: Filter
  unread: Unread[]
}

export interface Clock {
  now: number
  timeZone: string
}

const MAX_TEXT = 500

/** Both at once. Undefined if a key would need two values, or if nothing could meet both. */
export function combine(first: Filter, second: Filter): Filter | undefined {
  const keys = Object.keys(second) as (keyof Filter)[]
  if (keys.some((key) => key !== 'q' && key in first && first[key] !== second[key])) return undefined
  const both = { ...first, ...second, ...(first.q && second.q && { q: `${first.q} ${second.q}` }) }
  const isImpossible =
    (both.last && (both.from ?? both.to) !== undefined) ||
    Number(both.from) >= Number(both.to) ||
    Number(both.minDurationMs) > Number(both.maxDurationMs) ||
    Number(both.minCostUsd) > Number(both.maxCostUsd) ||
    Number(both.q?.length) > MAX_TEXT
  return isImpossible ? undefined : both
}
