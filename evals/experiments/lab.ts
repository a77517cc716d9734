import pLimit from 'p-limit'
import { SHUTDOWN } from '../../agent/harness/endings.ts'
import { OWN_FAULT, Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import type { Workbench } from '../workbench.ts'
import { type CaseTrials, type Design, type Experiment, LIMITS, type Results } from './experiment.ts'
import { type Parts, type Plan, planFor } from './plan.ts'
import { type Records, recordsOf } from './records.ts'
import { resultsOf, trialsOf } from './results.ts'
import { runTrials } from './run.ts'

/** All that take an id throw a `Refusal` if there is no such experiment. */
export interface Lab {
  /** Pins a design, or rejects with a `Refusal`. It stores nothing and calls no model. */
  plan(design: Design): Promise<Plan>
  /** Resolves once it has begun. */
  run(plan: Plan): Promise<Experiment>
  /** The latest first. */
  list(): Experiment[]
  get(experimentId: string): Experiment
  /** Resolves when it no longer runs, for whatever reason. */
  ended(experimentId: string): Promise<Experiment>
  /** Of the trials that have ended so far. */
  results(experimentId: string): Promise<Results>
  trials(experimentId: string, caseId: string): Promise<CaseTrials>
  cancel(experimentId: string): Promise<Experiment>
  /** Throws a `Refusal` if no trial is left, or none could be run. */
  resumable(experimentId: string): Experiment
  resume(experimentId: string): Promise<Experiment>
  remove(experimentId: string): Promise<void>
  stop(): Promise<void>
}

const CUT_OFF = { state: 'stopped', note: 'The server stopped before it was done.' } as const

export async function openLab(bench: Workbench, parts: Parts): Promise<Lab> {
  const stored = await bench.workspace.collection<Experiment>('experiments')
  const records = (experimentId: string): Records => recordsOf(bench.workspace.journal, experimentId)
  const running = new Map<string, { experiment: Experiment; stopper: AbortController; ended: Promise<void> }>()
  const inTurn = pLimit(LIMITS.concurrency)
  const oneAtATime = pLimit(1)

  // After a crash only the journal knows how far it got. Nothing is spent again until someone asks.
  for (const experiment of [...stored.items.values()].filter(({ state }) => state === 'running')) {
    const entries = await records(experiment.experimentId).entries()
    const errors = entries.filter(({ outcome }) => outcome === 'error').length
    const ending = entries.length < experiment.total ? CUT_OFF : { state: 'done' as const }
    await stored.put(experiment.experimentId, { ...experiment, ...ending, done: entries.length, errors })
  }

  function get(experimentId: string): Experiment {
    const experiment = running.get(experimentId)?.experiment ?? stored.items.get(experimentId)
    if (!experiment)
      throw new Refusal('absent', `there is no experiment ${excerpt(experimentId)}`, 'It may have been deleted.')
    return { ...experiment }
  }

  function resumable(experimentId: string): Experiment {
    const experiment = get(experimentId)
    if (experiment.done === experiment.total && experiment.errors === 0)
      throw new Refusal('conflict', 'all its trials have been run', 'Start a new experiment to run them again.')
    for (const { target } of experiment.variants) parts.replayer.vet(target)
    return experiment
  }

  async function begin(given: Experiment): Promise<Experiment> {
    const { experimentId } = given
    const experiment: Experiment = { ...given, state: 'running', note: '', endedAt: null }
    await stored.put(experimentId, { ...experiment })
    const stopper = new AbortController()
    const { signal } = stopper
    const ended = runTrials(bench, parts.replayer, { experiment, records: records(experimentId), inTurn, signal })
      .catch((error) => {
        bench.onError(error)
        return OWN_FAULT
      })
      .then((note) =>
        stored.put(experimentId, { ...experiment, ...endingOf(experiment, signal, note), endedAt: Date.now() }),
      )
      .catch(bench.onError)
      .finally(() => running.delete(experimentId))
    running.set(experimentId, { experiment, stopper, ended })
    return get(experimentId)
  }

  async function ended(experimentId: string): Promise<Experiment> {
    await running.get(experimentId)?.ended
    return get(experimentId)
  }

  function cancel(experimentId: string, reason?: string): Promise<Experiment> {
    running.get(experimentId)?.stopper.abort(reason)
    return ended(experimentId)
  }

  return {
    plan: (design) => planFor(bench, parts, design),
    run: (plan) =>
      oneAtATime(async () => {
        if (stored.items.size >= LIMITS.experiments)
          throw new Refusal(
            'conflict',
            `there are ${LIMITS.experiments} experiments, which is the limit`,
            'Delete one first.',
          )
        await records(plan.experiment.experimentId).create(plan)
        return begin({ ...plan.experiment, startedAt: Date.now() })
      }),
    list: () => [...stored.items.keys()].map(get).sort((a, b) => b.startedAt - a.startedAt),
    get,
    ended,
    results: async (experimentId) => resultsOf(get(experimentId), records(experimentId)),
    trials: async (experimentId, caseId) => trialsOf(get(experimentId), records(experimentId), caseId),
    cancel: (experimentId) => oneAtATime(() => cancel(experimentId)),
    resumable,
    resume: (experimentId) =>
      oneAtATime(() => (running.has(experimentId) ? get(experimentId) : begin(resumable(experimentId)))),
    remove: (experimentId) =>
      oneAtATime(async () => {
        await cancel(experimentId)
        await stored.remove(experimentId)
        await records(experimentId).remove()
      }),
    stop: () =>
      oneAtATime(async () => {
        await Promise.all([...running.keys()].map((experimentId) => cancel(experimentId, SHUTDOWN)))
      }),
  }
}

function endingOf(
  { done, total }: Experiment,
  { aborted, reason }: AbortSignal,
  note: string | undefined,
): Pick<Experiment, 'state' | 'note'> {
  if (note) return { state: 'stopped', note }
  if (!aborted || done === total) return { state: 'done', note: '' }
  return reason === SHUTDOWN ? CUT_OFF : { state: 'cancelled', note: '' }
}
