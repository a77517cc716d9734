export const SUBJECT_KINDS = ['session', 'user', 'project'] as const

/** Whose data is to be deleted. */
export interface Subject {
  kind: (typeof SUBJECT_KINDS)[number]
  id: string
  /** Only in this project. */
  project?: string | undefined
}

export interface Doomed {
  turnId: string
  traceIds: string[]
  project: string
  sessionId: string
  /** With log records. */
  spans: number
}

/** What to know a subject's data by, where it was copied or quoted. */
export interface Clues {
  traceIds: string[]
  /** Those that are unlikely to be in a text by chance. */
  names: string[]
}

/** Records that go although their turns, if they have any, stay or are gone already. */
export interface Records {
  project?: string | undefined
  author?: string | undefined
  /** Reports that quote these, or were written in one of these traces. */
  quoting: Clues
}

/** All that deletes must run between two batches of the change feed. */
export interface Erasure {
  /**
   * The oldest closed turns, by the earlier of their start and their arrival. It passes over those that a person has
   * labelled or marked, and those that came before a labelled one in its session.
   */
  oldest(query: { before: number; limit: number }): Promise<Pick<Doomed, 'turnId' | 'spans'>[]>
  countSpans(): Promise<number>
  /** Hidden ones too, and those that belong to nobody else and name the subject in an attribute. */
  turnsOf(subject: Subject): Promise<Doomed[]>
  /** The turns that quote a clue, or have one of the traces that `also` lists. */
  turnsQuoting(clues: Clues, query: { project?: string; also: string[] }): Promise<Doomed[]>
  /** The traces in which judges scored these turns. */
  judgesOf(turnIds: string[]): Promise<string[]>
  /** What `removeTurns` and `removeRecords` would take along. */
  count(turnIds: string[], records: Records): Promise<Record<'findings' | 'labels' | 'scores' | 'reports', number>>
  /** With their spans, and all that was derived from them or said of them. */
  removeTurns(turnIds: string[]): Promise<void>
  removeRecords(records: Records): Promise<void>
  /** Until this or the next read, summaries may still have the names of a deleted project and its tools. */
  updateSummaries(): Promise<void>
}

/** For the places outside telemetry, each of which looks for what it holds of a subject. */
export interface Trail {
  /** The project, if the whole of one is the subject. */
  project: string | undefined
  /** The user, if they are the subject in all projects. */
  user: string | undefined
  hasSession(project: string, sessionId: string): boolean
  isIn(text: string): boolean
  /** The journal's logs in which it is. */
  logs: ReadonlySet<string>
}

/** What one place holds of a subject. */
export interface Holding {
  /** A plural, for people. */
  what: string
  count: number
  /** Of our own agents and of replays, which go with it. */
  traceIds?: string[]
  sessionIds?: string[]
  remove(): Promise<void>
}
