/** A person's verdict on a turn, and never a model's. It is a record, which no rescan changes. */
export interface Label {
  project: string
  turnId: string
  /** What was judged, such as `HELPFUL`. */
  name: string
  author: string
  good: boolean
  note: string | null
  labelledAt: number
}

/** A person has one verdict of each name on a turn. */
export type LabelKey = Pick<Label, 'turnId' | 'name' | 'author'>

export interface Labels {
  /** Replaces the label with the same key. The turn need not have arrived yet. */
  set(label: Omit<Label, 'labelledAt'>): Promise<void>
  /** One that is not there is no error. */
  remove(key: LabelKey): Promise<void>
  /** The oldest first. */
  ofTurns(turnIds: string[]): Promise<Label[]>
  /** Those given since then to turns that are stored, the oldest first, with the start of each turn's input. */
  named(name: string, since: number): Promise<(Label & { sessionId: string; input: string | null })[]>
}

/** The name of a thumb in the chat. */
export const HELPFUL = 'helpful'
export const MAX_NOTE = 2000
