import { excerpt } from '../../../store/format.ts'
import { stableId } from '../../../store/ids.ts'
import type { Issue } from '../../../store/issues.ts'
import type { Examiner } from '../../harness/deliverable.ts'
import { issueOfWatch, titleOf, type Watch, wordsIn } from '../watches.ts'

// Which issue a model's finding belongs to.

export const KINDS = [
  'invented-fact',
  'ignored-instruction',
  'misread-result',
  'wrong-tool',
  'abandoned-goal',
  'frustration',
  'retry-loop',
  'slow',
  'other',
] as const

/** The rules whose issues a finding of that kind may well belong to. */
const KINDRED: Partial<Record<string, string[]>> = {
  'retry-loop': ['tool-loop', 'error-retry', 'repeated-call'],
  slow: ['slow-turn', 'slow-step'],
  'invented-fact': ['unreported-failure'],
  'misread-result': ['unreported-failure'],
}
const LIKE_TITLES = 0.5

export interface Claimed {
  kind: (typeof KINDS)[number]
  issue_id?: string | undefined
  watch_id?: string | undefined
  title?: string | undefined
}

export type Home = Pick<Issue, 'issueId' | 'title' | 'rule'> & Partial<Pick<Issue, 'severity'>>

export interface Known {
  project: string
  issues: Issue[]
  watches: Watch[]
}

/** Null after it has named a fault. */
export function homeFor(
  { kind, issue_id, watch_id, title }: Claimed,
  tool: string | null,
  { project, issues, watches }: Known,
  { fault, doubt }: Examiner,
): Home | null {
  // How bad a rule's issue is stays the rule's to say.
  const joined = ({ issueId, title, rule, sampled, severity }: Issue): Home =>
    sampled ? { issueId, title, rule } : { issueId, title, rule: kind, severity }
  const refuse = (reason: string): null => {
    fault(reason)
    return null
  }
  if (watch_id) {
    const watch = watches.find(({ watchId }) => watchId === watch_id.trim())
    if (!watch) return refuse(`There is no watch ${excerpt(watch_id)}.`)
    return { issueId: issueOfWatch(watch, project), title: titleOf(watch), rule: 'watch' }
  }
  if (issue_id) {
    const issue = issues.find(({ issueId }) => issueId === issue_id.trim())
    return issue ? joined(issue) : refuse(`This project has no issue ${excerpt(issue_id)}.`)
  }
  const words = wordsIn(title ?? '')
  if (!title || words.length === 0) return refuse('Each finding needs an issue_id, a watch_id, or a title.')

  const issueId = stableId(project, 'model', ...words)
  const same = issues.find((issue) => issue.issueId === issueId || wordsIn(issue.title).join() === words.join())
  if (same) return joined(same)
  const alike = issues.filter(
    (issue) =>
      ([kind, ...(KINDRED[kind] ?? [])].includes(issue.rule) && issue.tool === tool) ||
      overlap(words, wordsIn(issue.title)) >= LIKE_TITLES,
  )
  if (alike.length > 0) {
    const named = alike.slice(0, 3).map((issue) => `${issue.issueId} ${JSON.stringify(excerpt(issue.title, 200))}`)
    doubt(
      `${JSON.stringify(title)} may be the known issue ${named.join(' or ')}. If one fix would mend both, give that issue_id.`,
    )
  }
  return { issueId, title: excerpt(title, 200), rule: kind }
}

function overlap(a: string[], b: string[]): number {
  const all = new Set([...a, ...b]).size
  return (new Set(a).size + new Set(b).size - all) / all
}
