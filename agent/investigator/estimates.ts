import { type Estimate, estimateTurns } from '../../rules/issues/estimate.ts'
import type { Investigations } from '../../store/investigations.ts'
import type { Issue } from '../../store/issues.ts'
import { issueOfWatch, type WatchBook } from './watches.ts'

/** A watch's issue counts only the turns that were read while there was such a watch. */
export async function withEstimates<Item extends Issue>(
  issues: Item[],
  investigations: Investigations,
  watches: WatchBook,
): Promise<(Item & { estimate: Estimate | null })[]> {
  const lookedFor = issues.flatMap(({ sampled, rule, project, issueId }) => {
    if (!sampled) return []
    if (rule !== 'watch') return { issueId, since: 0 }
    const watch = watches.list(project).find((one) => issueOfWatch(one, project) === issueId)
    return watch ? { issueId, since: watch.createdAt } : []
  })
  const samples = await investigations.samples(lookedFor)
  return issues.map((issue) => ({
    ...issue,
    estimate: issue.sampled ? estimateTurns(issue.turns, samples.get(issue.issueId)) : null,
  }))
}
