import { traceIdsIn } from '../store/clues.ts'
import type { Holding, Trail } from '../store/erasure.ts'
import { documentsOf } from '../store/holdings.ts'
import type { Workspace } from '../store/workspace.ts'
import type { Case } from './case.ts'
import { casesOf } from './datasets/forget.ts'
import { trialsOf } from './experiments/forget.ts'
import type { Evals } from './index.ts'
import type { ReplayHead } from './replays/saved.ts'

/** What datasets, experiments, replays and labelling hold of a subject. */
export async function heldByEvals(workspace: Workspace, evals: Evals, trail: Trail): Promise<Holding[]> {
  // A case outlives its turn, so its source counts by itself.
  function isTheirs(one: Case): boolean {
    const { project, sessionId } = one.source ?? {}
    if (project !== undefined && (project === trail.project || trail.hasSession(project, sessionId ?? ''))) return true
    return trail.isIn(JSON.stringify(one))
  }
  /** With the variations that a model wrote of them. */
  function choose(cases: Case[]): Set<string> {
    const ids = new Set(cases.filter(isTheirs).map(({ id }) => id))
    for (const id of ids) for (const one of cases) if (one.synthetic?.from === id) ids.add(one.id)
    return ids
  }

  /** Each with the traces of its judges. */
  const replayed = new Map<string, string[]>()
  for (const { replayId } of evals.replays.list()) {
    const [plan, trial] = await workspace.journal.read<{ case: Case }>(`replay-${replayId}`)
    if (plan && isTheirs(plan.case)) replayed.set(replayId, traceIdsIn(JSON.stringify(trial ?? '')))
  }
  return [
    await trialsOf(workspace, evals.experiments, choose),
    await documentsOf<ReplayHead>(workspace, trail, {
      collection: 'replays',
      what: 'replays',
      belongs: ({ replayId }) => replayed.has(replayId),
      logsOf: ({ replayId }) => [`replay-${replayId}`],
      tracesOf: ({ replayId }) => [replayId, ...(replayed.get(replayId) ?? [])],
      stop: ({ replayId }) => evals.replays.cancel(replayId),
    }),
    await casesOf(workspace, evals.datasets, trail, choose),
    await documentsOf<{ user: string }>(workspace, trail, {
      collection: 'labelling-rounds',
      what: 'labelling rounds',
      belongs: ({ user }) => user === trail.user,
    }),
  ]
}
