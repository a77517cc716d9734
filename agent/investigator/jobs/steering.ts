import { excerpt } from '../../../store/format.ts'
import type { Issue } from '../../../store/issues.ts'

const MAX_DISMISSED = 20

export const HEED_DISMISSALS: string =
  '`dismissed` lists the issues that people muted, with their reasons. A reason tells you what these people hold to be fine, so apply it to like cases too.'

/** What people have said is not a problem. */
export function dismissalsIn(issues: Issue[]): object[] {
  return issues
    .filter(({ state }) => state === 'muted')
    .sort((a, b) => Number(b.reason !== null) - Number(a.reason !== null) || b.lastSeen - a.lastSeen)
    .slice(0, MAX_DISMISSED)
    .map(({ issueId, title, reason }) => ({
      issue_id: issueId,
      title: excerpt(title, 200),
      reason: reason ?? undefined,
    }))
}
