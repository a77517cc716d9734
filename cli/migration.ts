import { COUNTED, type Counts, RECORD_KINDS, type TransferSource, type TransferTarget } from '../store/transfer.ts'
import { UsageError } from './errors.ts'

export interface Comparison {
  what: keyof Counts
  source: number
  target: number
}

export async function checkTarget(target: TransferTarget): Promise<void> {
  if (await target.progress()) return
  const { spans, logs } = await target.counts()
  if (spans + logs > 0)
    throw new UsageError(
      'That database has telemetry already, so a copy could not be checked. Name another at the end of the address.',
    )
}

/** Copies the spans, from where an earlier run stopped. `onCopied` is told how many there are of how many. */
export async function copySpans(
  source: TransferSource,
  target: TransferTarget,
  onCopied: (copied: number, total: number) => void,
): Promise<void> {
  const { spans, logs } = await source.counts()
  let progress = (await target.progress()) ?? { mark: 0, copied: 0 }
  await target.saveProgress(progress)
  onCopied(progress.copied, spans + logs)
  for await (const page of source.spans(progress.mark)) {
    await target.addSpans(page.spans)
    progress = { mark: page.mark, copied: progress.copied + page.spans.length }
    await target.saveProgress(progress)
    onCopied(progress.copied, spans + logs)
  }
}

export async function copyRecords(source: TransferSource, target: TransferTarget): Promise<void> {
  for (const kind of RECORD_KINDS) await target.addRecords(kind, await source.records(kind))
}

/** Rules' findings come last. They alone may differ, since a baseline learns from the turns that were stored at the time. */
export async function compareCounts(source: TransferSource, target: TransferTarget): Promise<Comparison[]> {
  const [before, after] = await Promise.all([source.counts(), target.counts()])
  return [...COUNTED, 'rule_findings' as const].map((what) => ({ what, source: before[what], target: after[what] }))
}

export function mismatches(comparisons: Comparison[]): Comparison[] {
  return comparisons.filter(({ what, source, target }) => what !== 'rule_findings' && source !== target)
}
