import type { Job, RunSummary } from '../data/investigator.ts'
import { formatCount } from '../ui/format.ts'

export const TRIGGERS: Record<RunSummary['trigger'], string> = {
  schedule: 'Schedule',
  issue: 'An issue',
  person: 'A person',
}

export const JOB_KINDS: Record<Job['kind'], string> = {
  aim: 'Prepare a watch',
  explain: 'Explain an issue',
  hunt: 'Hunt for retries and slow turns',
  read: 'Read turns',
  draft: 'Draft a rule',
}

export const PICKS: Record<NonNullable<Job['turns'][number]['picked']>, string> = {
  random: 'at random',
  watch: 'for a watch',
  disliked: 'disliked',
  'asked-again': 'asked again',
  'rare-tools': 'rare tools',
  outlier: 'outlier',
  retries: 'retries',
  slow: 'slow',
}

/** Empty when there is nothing. */
export function foundPhrase({ findings, reports, drafts }: RunSummary['counts']): string {
  return Object.entries({ finding: findings, report: reports, draft: drafts })
    .flatMap(([noun, count]) => (count > 0 ? formatCount(count, noun) : []))
    .join(', ')
}
