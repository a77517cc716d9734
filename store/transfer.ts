import type { ReceivedSpan } from './telemetry.ts'

/** What people and models said, which cannot be derived again. Of findings, those of a model. */
export const RECORD_KINDS = ['issue_states', 'marks', 'labels', 'readings', 'reports', 'scores', 'findings'] as const
export type RecordKind = (typeof RECORD_KINDS)[number]

/** What is compared after a copy. */
export const COUNTED = ['spans', 'logs', 'turns', 'model_calls', 'tool_calls', 'messages', ...RECORD_KINDS] as const
export type Counts = Record<(typeof COUNTED)[number] | 'rule_findings', number>

export type CopiedSpan = ReceivedSpan & { receivedAt: number }

/** A store that nothing else uses meanwhile, and that has no turn pending. */
export interface TransferSource {
  /** Those after a mark, in the order of arrival and a few megabytes at a time, each with the mark of its end. */
  spans(after: number): AsyncGenerator<{ spans: CopiedSpan[]; mark: number }>
  records(kind: RecordKind): Promise<object[]>
  counts(): Promise<Counts>
  close(): Promise<void>
}

/** All is harmless to repeat. */
export interface TransferTarget {
  /** How far an earlier run came, if there was one. */
  progress(): Promise<{ mark: number; copied: number } | undefined>
  saveProgress(progress: { mark: number; copied: number }): Promise<void>
  /** They keep their time of arrival, and raise no alerts. */
  addSpans(spans: CopiedSpan[]): Promise<void>
  /** Their turns must have been derived. */
  addRecords(kind: RecordKind, records: object[]): Promise<void>
  counts(): Promise<Counts>
  close(): Promise<void>
}

/** In the SQL that both databases speak. `view` gives the name by which a view is reached. */
export function countsQuery(view: (name: string) => string): string {
  const count = (name: string, rows: string): string => `(SELECT count(*) FROM ${rows}) AS ${name}`
  const counts = COUNTED.map((name) => {
    if (name === 'findings') return count(name, 'internal.findings WHERE model IS NOT NULL')
    return count(name, ['spans', 'logs', 'messages'].includes(name) ? view(name) : `internal.${name}`)
  })
  return `SELECT ${counts.join(', ')}, ${count('rule_findings', 'internal.findings WHERE model IS NULL')}`
}

export function countsOf(row: object): Counts {
  return Object.fromEntries(
    Object.entries(row).map(([key, count]) => [key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), count]),
  ) as Counts
}
