import type { Issue } from '../../api/types.ts'
import { formatCount } from '../ui/format.ts'

/** A model reads only some turns, so what it counted is a lower bound. */
export function formatFound({ sampled }: Pick<Issue, 'sampled'>, count: number | null, noun?: string): string {
  return `${sampled && count !== null ? 'at least ' : ''}${formatCount(count, noun)}`
}

export function formatTurns(issue: Issue, noun?: string): string {
  const { estimate, turns } = issue
  return estimate?.turns == null ? formatFound(issue, turns, noun) : `about ${formatCount(estimate.turns, noun)}`
}
