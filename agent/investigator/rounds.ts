import type { Investigations } from '../../store/investigations.ts'
import type { Workspace } from '../../store/workspace.ts'
import { ASSISTANT, OWN_PROJECT } from '../own-project.ts'
import type { Run } from './runs.ts'

/** How far the scheduled runs have come. Only traffic calls for another, so that an idle server stays quiet. */
export interface Rounds {
  nextAt(): number
  /** The projects that have new turns. Call `commit` once their run is saved. */
  begin(): Promise<{ scope: Run['scope']; commit(): Promise<void> }>
}

export interface Round {
  at: number
  arrivals: { project: string; arrivedAt: number }[]
}

export async function openRounds(
  workspace: Workspace,
  investigations: Investigations,
  everyMinutes: () => number,
): Promise<Rounds> {
  const stored = await workspace.collection<Round>('investigator-round')
  const last = (): Round => stored.items.get('') ?? { at: 0, arrivals: [] }
  const doneThrough = (project: string): number =>
    last().arrivals.find((one) => one.project === project)?.arrivedAt ?? 0
  return {
    nextAt: () => last().at + everyMinutes() * 60_000,
    async begin() {
      const arrivals = await investigations.arrivals({ project: OWN_PROJECT, agent: ASSISTANT })
      // A project is missing from these while its turns are being scanned again.
      const others = last().arrivals.filter(({ project }) => !arrivals.some((one) => one.project === project))
      const marks = arrivals.map(({ project, arrivedAt }) => ({
        project,
        arrivedAt: Math.max(arrivedAt, doneThrough(project)),
      }))
      return {
        scope: arrivals
          .filter(({ project, arrivedAt }) => arrivedAt > doneThrough(project))
          .map(({ project }) => ({ project, arrivedAfter: doneThrough(project) })),
        commit: () => stored.put('', { at: Date.now(), arrivals: [...others, ...marks] }),
      }
    },
  }
}
