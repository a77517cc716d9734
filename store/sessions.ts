import type { Severity } from './finding.ts'
import type { Timed } from './span.ts'
import type { TextPart } from './text-search.ts'
import type { TurnSummary } from './turn.ts'

export interface Sessions {
  list(query: SessionQuery): Promise<SessionPage>
  /** What the list with this filter has gained since it was read. A text is only looked for in turns that changed. */
  news(filter: SessionFilter, since: Snapshot): Promise<SessionCounts>
  /** The values that a key of the filter can take, by how many sessions each would leave. The most common first. */
  values(query: ValueQuery): Promise<FilterValue[]>
  /** The names that some words could mean, the most used first. */
  names(query: NameQuery): Promise<Names>
  /**
   * Without a project, the session of that id that was active last. Failing that, the session of the turn of that id:
   * a turn is listed as a session of its own until the span that names its conversation arrives.
   */
  get(sessionId: string, project?: string): Promise<SessionDetail | null>
}

/** Conditions that one and the same turn of a session must meet. */
export interface TurnFilter {
  /** It began in [from, to). With neither, it began at most `last` milliseconds ago. */
  from?: number | undefined
  to?: number | undefined
  last?: number | undefined
  flagged?: boolean | undefined
  /** Unlike `flagged`, these count findings that are muted or marked wrong. */
  rule?: string | undefined
  issue?: string | undefined
  tool?: string | undefined
  model?: string | undefined
  /** A call failed: one of `tool` or `model`, if either is given. */
  failed?: boolean | undefined
  minDurationMs?: number | undefined
  maxDurationMs?: number | undefined
}

/** Bounds are inclusive, and an unknown duration or cost is within none. */
export interface SessionFilter extends TurnFilter {
  project?: string | undefined
  withOtherTraces?: boolean | undefined
  user?: string | undefined
  /** Of the whole session. */
  minCostUsd?: number | undefined
  maxCostUsd?: number | undefined
  /** Words and "phrases" that all occur somewhere in the session; or its id, a turn's or a user's. */
  q?: string | undefined
}

export const SESSION_SORTS = ['flagged', 'newest', 'oldest', 'slowest', 'costliest', 'longest'] as const
export type SessionSort = (typeof SESSION_SORTS)[number]

export interface SessionCounts {
  total: number
  flagged: number
}

/** When a list was first read, and what it held. Its other pages leave out later turns, which would reorder it. */
export interface Snapshot extends SessionCounts {
  time: number
  seq: number
  revision: number
}

/** A session's place in a sorted list. The last, in hex, breaks ties. */
export type SortKey = [major: number, minor: number, tie: string]

export interface Cursor {
  snapshot: Snapshot
  sort: SessionSort
  side: 'after' | 'before'
  key: SortKey
}

export interface SessionQuery extends SessionFilter {
  sort: SessionSort
  limit: number
  cursor?: Cursor | undefined
}

export interface SessionSummary extends Timed {
  project: string
  sessionId: string
  userId: string | null
  firstTurnId: string
  /** The name and the start of the input of its first turn. */
  name: string
  input: string | null
  lastTurnTime: number
  turns: number
  inputTokens: number | null
  outputTokens: number | null
  costUsd: number | null
  /** Leaves out the findings of muted issues, and those marked wrong. The message is that of the worst. A model is named where no rule found any. */
  flags: { rule: string; severity: Severity; findings: number; message: string; model: string | null }[]
}

export const TEXT_SOURCES = ['user', 'assistant', 'arguments', 'result', 'error'] as const

export interface Excerpt {
  turnId: string
  source: (typeof TEXT_SOURCES)[number]
  tool: string | null
  parts: TextPart[]
}

export interface ListedSession extends SessionSummary {
  /** Another project has a session of this id. */
  sharesId: boolean
  /** Of the turns that meet the filter: the longest duration, and the one to open, unless any would do. */
  slowestTurnMs: number | null
  matchingTurnId: string | null
  excerpt: Excerpt | null
}

export interface SessionPage extends SessionCounts {
  sessions: ListedSession[]
  /** How many sessions come before this page. */
  preceding: number
  previous: Cursor | null
  next: Cursor | null
  snapshot: Snapshot
}

export const VALUE_KEYS = ['rule', 'issue', 'tool', 'model', 'user'] as const

export interface ValueQuery extends SessionFilter {
  key: (typeof VALUE_KEYS)[number]
  /** A part of the value or of its label. */
  containing?: string | undefined
  limit: number
}

export interface FilterValue {
  value: string
  /** An issue's title, and else the value. */
  label: string
  sessions: number
  /** A kind of failure or an issue that only a model has found. */
  byModel: boolean
}

export interface NameQuery {
  /** It narrows all names but those of projects. */
  project?: string | undefined
  /** Users can be very many, so only those come whose id has one of these runs of letters and digits, in any case. */
  words: string[]
  /** Ids that are made of nothing but the words come first, and then those with the most of them. */
  usersPerWord: number
}

export type Names = Record<'tool' | 'model' | 'project' | 'user', string[]>

export interface SessionDetail {
  session: SessionSummary
  /** With the number of findings that flag each, and the worst of their severities. */
  turns: (Omit<TurnSummary, 'input' | 'output'> & { findings: number; severity: Severity | null })[]
}

export function startOf({ from, to, last }: TurnFilter, now: number): number | undefined {
  return from ?? (to === undefined && last !== undefined ? now - last : undefined)
}

/** Case counts, since names that differ in it are different tools or users. Spaces and composition do not. */
export function spellingsOf(name: string): string[] {
  return [...new Set([name, name.trim().normalize('NFC'), name.trim().normalize('NFD')])]
}

/** Of each kind. A sender can put an id in each tool's name. */
export const MOST_NAMES = 2000

export function namesOf(rows: { kind: keyof Names; name: string }[]): Names {
  const names: Names = { tool: [], model: [], project: [], user: [] }
  for (const { kind, name } of rows) names[kind].push(name)
  return names
}
