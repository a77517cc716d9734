import pLimit from 'p-limit'
import { ToolError } from '../../agent/harness/tool.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { type Case, familyOf } from '../case.ts'
import { MOST_IN_A_ROW } from '../experiments/run.ts'
import { runTrial, type Trial } from '../experiments/trial.ts'
import type { Replayer } from '../replay/index.ts'
import type { TaskIo } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import type { Plan } from './plan.ts'

export interface Failure {
  failed: Case
  trial: Trial
}

/** As many as the model is shown. No more are looked for. */
const MOST_FAILURES = 10
const AT_ONCE = 4

/** Tries the working cases under the present version. With no failure, it says why there is nothing to learn from. */
export async function findFailures(
  bench: Workbench,
  replayer: Replayer,
  { working, trying, present }: Plan,
  { signal, progress }: TaskIo,
): Promise<Failure[]> {
  const trials = new Map<Case, Trial>()
  const those = (wanted: Trial['outcome']): Trial[] => [...trials.values()].filter(({ outcome }) => outcome === wanted)
  const tell = (): void => progress(trials.size, working.length, `Finding where version ${present.version} fails…`)
  const queue = oneOfEachFirst(working)
  tell()
  // Settled, so that a cancel waits for the replays in hand.
  const limit = pLimit(AT_ONCE)
  const ended = await Promise.allSettled(
    queue.map((one) =>
      limit(async () => {
        const isOutage = trials.size >= MOST_IN_A_ROW && those('error').length === trials.size
        if (signal.aborted || isOutage || those('fail').length >= MOST_FAILURES) return
        trials.set(one, await runTrial(bench, replayer, one, trying, signal))
        tell()
      }),
    ),
  )
  signal.throwIfAborted()
  for (const one of ended) if (one.status === 'rejected') throw one.reason

  const failures = queue.flatMap((failed) => {
    const trial = trials.get(failed)
    return trial?.outcome === 'fail' ? { failed, trial } : []
  })
  if (failures.length > 0) return failures.slice(0, MOST_FAILURES)
  const undecided = [...trials.values()].filter(({ outcome }) => outcome !== 'pass')
  const tried = `the ${formatCount(trials.size, 'case')} that it tried`
  throw new ToolError(
    `Version ${present.version} fails none of ${tried}, so there is nothing to learn from`,
    undecided[0]
      ? `${formatCount(undecided.length)} of them could not be decided: ${excerpt(undecided[0].why, 300)}`
      : 'The other half is held out. Add cases that fail, or expect more of these.',
  )
}

/** So that the failures are not all one session's. */
function oneOfEachFirst(cases: Case[]): Case[] {
  const placed = [...groupBy(cases, familyOf).values()].flatMap((members) => members.map((one, at) => ({ one, at })))
  return placed.sort((a, b) => a.at - b.at).map(({ one }) => one)
}
