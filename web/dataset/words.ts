import type { Changed } from '../data/datasets.ts'
import { formatCount } from '../ui/format.ts'

/** "2 added, 1 removed". Empty if nothing changed. */
export function describeChange(counts: Pick<Changed, 'added' | 'changed' | 'removed'>): string {
  return (['added', 'changed', 'removed'] as const)
    .flatMap((verb) => (counts[verb] ? `${formatCount(counts[verb])} ${verb}` : []))
    .join(', ')
}

export function describeExpects(expects: string[]): string {
  return expects.join(' · ') || 'Nothing is expected'
}
