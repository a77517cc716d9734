import type { AlertedTurn } from '../../../rules/alerts/watch.ts'
import type { Rulebook } from '../../../rules/rulebook.ts'
import type { Finding } from '../../../store/finding.ts'
import type { Telemetry } from '../../../store/telemetry.ts'
import type { Deliverable } from '../../harness/deliverable.ts'
import type { DraftBook } from '../drafts.ts'
import type { Job } from '../runs.ts'
import type { WatchBook } from '../watches.ts'

/** What jobs read from and file to. */
export interface Desk {
  telemetry: Telemetry
  rulebook: Rulebook
  watches: WatchBook
  drafts: DraftBook
  /** Told of a model's findings once they are saved, with those of their turns that are still news. */
  onFound(turns: AlertedTurn[], findings: Finding[]): Promise<void>
}

/** A job as the harness is given it. The model only reads: code files what the gate has let through. */
export interface Assignment<Result extends object = object> {
  /** The same for every job of the kind, so that it is cached. It holds nothing from a trace. */
  instructions: string
  tools: string[]
  question: string
  /** Goes with the question, as JSON. */
  facts: object
  deliverable: Deliverable<never, Result>
  /** There is no result when the model gave none that held. After a crash it is called again. */
  file(result: Result | undefined, attempt: Attempt): Promise<Partial<Job>>
}

export interface Attempt {
  runId: string
  model: string
  traceId: string | null
  /** The turns that the model was shown. */
  opened: Set<string>
  /** Of those, the ones that it was shown whole. */
  read: Set<string>
}

/** Null when what the job is about has gone. */
export type Assign = (job: Job, desk: Desk) => Promise<Assignment | null>
