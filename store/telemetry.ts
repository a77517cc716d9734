import type { Erasure } from './erasure.ts'
import type { Finding } from './finding.ts'
import type { History } from './history.ts'
import type { Investigations } from './investigations.ts'
import type { Issues } from './issues.ts'
import type { Labels } from './labels.ts'
import type { Overview } from './overview.ts'
import type { Reads } from './reads.ts'
import type { Scores } from './scores.ts'
import type { Sessions } from './sessions.ts'
import type { Span } from './span.ts'
import type { SqlDoor } from './sql.ts'
import type { Joiner } from './ties.ts'
import type { Turn } from './turn.ts'
import type { ServerUpkeep, Upkeep } from './upkeep.ts'
import type { ReadVitals } from './vitals.ts'

/** All that the rest of Tracehound knows of the telemetry database. */
export interface Telemetry<Care extends Upkeep | ServerUpkeep = Upkeep | ServerUpkeep> {
  /** Resolves once the spans are durable. Appending a span again is harmless. */
  append(spans: ReceivedSpan[]): Promise<void>
  /** One copy of each span and log record of these turns, the earlier arrivals first and a few megabytes at a time. */
  export(selection: TurnSelection): AsyncGenerator<Span[]>
  /** Writes a view's rows for these turns to a new file in the data folder. */
  writeParquet(job: ParquetJob): Promise<void>
  erasure: Erasure
  upkeep: Care
  changes: ChangeFeed
  reads: Reads
  sessions: Sessions
  issues: Issues
  investigations: Investigations
  labels: Labels
  scores: Scores
  overview: Overview
  history: History
  vitals: ReadVitals
  sql: SqlDoor
  /** As if a project did not exist. Only for reading. */
  without(project: string): Readers
  close(): Promise<void>
}

export type Readers = Pick<
  Telemetry,
  'export' | 'reads' | 'sessions' | 'issues' | 'investigations' | 'labels' | 'scores' | 'overview' | 'history' | 'sql'
>

/** The turns that meet all of these, hidden ones too. */
export interface TurnSelection {
  project?: string | undefined
  session?: string | undefined
  /** The id of any of its traces. */
  turn?: string | undefined
  /** It began at or after `from`, and before `to`. */
  from?: number | undefined
  to?: number | undefined
}

export interface ParquetJob {
  view: string
  selection: TurnSelection
  file: string
}

export interface ReceivedSpan {
  span: Span
  /** It came from a file, so nothing more of its turn is to be waited for. */
  imported: boolean
}

/** What makes a stored turn due to be derived again, besides new spans. */
export interface Freshness {
  /** Names the code and settings that turns are derived with. A turn derived with others is stale. */
  recipe: string
  /** An open turn that last received a span before this time is due to close. */
  quietBefore: number
}

/** Has one reader at a time. What is not finished comes again, also after a crash. */
export interface ChangeFeed {
  /** A batch of turns that have new spans or are due; null when there is none. */
  next(freshness: Freshness, joiner: Joiner): Promise<Changes | null>
  pending(freshness: Freshness): Promise<number>
  /** About how many bytes of what this process stored wait to be derived. It costs nothing to ask. */
  backlog(): number
  /** Other processes store spans too, and none of them can wake the reader. */
  isShared: boolean
  /** How many turns there are, and how many of them have been derived with this recipe. */
  progress(recipe: string): Promise<{ done: number; total: number }>
  /** Deletes all but the turns that received a span last, with their spans and findings. Only its reader may call it. */
  keepLatest(count: number): Promise<void>
}

export interface Changes {
  turns: ChangedTurn[]
  /** Replaces what the views show of these turns, so that rules can query them. */
  saveTurns(turns: Turn[]): Promise<void>
  /** Replaces all that rules have found in these turns. */
  saveFindings(findings: Finding[]): Promise<void>
  /** Until this, the turns are pending, and the same batch comes again. */
  finish(): Promise<void>
}

export interface ChangedTurn {
  /** One copy of each span and log record so far. The first is of the trace that names the turn. */
  spans: [Span, ...Span[]]
  /** Its session's id, if it names none and is joined with other turns. */
  circle?: string | undefined
  /** No more spans are expected: it has been silent for a while, came from a file, or the next turn has begun. */
  quiet: boolean
  /** It changed because of traffic, and not by an import or a rescan. */
  live?: boolean
}
