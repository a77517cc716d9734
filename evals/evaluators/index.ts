import type { Pause } from '../../agent/investigator/pauses.ts'
import { Refusal } from '../../agent/refusal.ts'
import type { Check, CheckResult } from '../checks/check.ts'
import type { Part, Workbench } from '../workbench.ts'
import { type Agreement, agreementOf, type Trial, trialOf } from './agreement.ts'
import { type Book, type Draft, isJudge, type Live, openBook, poolOf, type Version, versionOf } from './book.ts'
import { goldOf } from './gold.ts'
import { createJobs, type Jobs } from './jobs.ts'
import { createLabelling, type Labelling } from './labelling.ts'
import { openLiveScoring } from './live.ts'
import { openQueue, type Queue } from './queue.ts'
import { attempt, createScorer, judgeModel, refusalFor } from './scoring.ts'
import { evaluatorTools } from './tools.ts'

/** All that is done with evaluators, but for labelling. Each refuses with a `Refusal`. */
export interface Keeper {
  /** Its version in use. `isAligned` is null for all but a judge. */
  read(name: string): { name: string; version: number; check: Check; isAligned: boolean | null }
  book: Pick<Book, 'list' | 'find' | 'get' | 'vetName'>
  create(name: string, draft: Draft): Promise<Version>
  /** The new version is put in use. */
  revise(name: string, draft: Draft): Promise<Version>
  use(name: string, version: number): Promise<void>
  setLive(name: string, live: Omit<Live, 'since'> | null): Promise<void>
  /** Its scores and labels stay, as records. */
  remove(name: string): Promise<void>
  /** Saves nothing. With no turn, it takes the project's latest. */
  tryOn(
    check: Check,
    on: { turnId?: string | undefined; project?: string | undefined },
    signal: AbortSignal,
  ): Promise<{ project: string; turnId: string; result: CheckResult }>
  /** Null for all but a judge. */
  agreement(name: string, version?: number): Promise<Agreement | null>
  trial(name: string, version: Version): Promise<Trial | null>
  jobs: Jobs
  waiting: Queue['waiting']
  pause(): Pause | null
}

export interface Evaluators extends Part, Keeper {
  labelling: Labelling
  queue: Queue
}

export async function openEvaluators(bench: Workbench): Promise<Evaluators> {
  const { telemetry, tasks } = bench
  const book = await openBook(bench.workspace)
  const queue = await openQueue(bench)
  const scorer = createScorer(bench)
  /** As last measured, so that `read` need not wait. */
  const aligned = new Map<string, boolean>()
  const keyOf = (name: string, version: number): string =>
    [name, version, bench.models.providerFor('judge')?.model, bench.switchedAt('judge')].join(' ')

  const agreement: Keeper['agreement'] = async (name, wanted) => {
    const evaluator = book.find(name)
    if (!evaluator || !isJudge(evaluator)) return null
    const version = versionOf(evaluator, wanted)
    const measured = await agreementOf(bench, evaluator, version)
    aligned.set(keyOf(name, version.version), measured.standing === 'aligned')
    return measured
  }
  for (const { name } of book.list()) await agreement(name)
  const live = await openLiveScoring(bench, { book, scorer, onScored: agreement })

  async function latestTurn(check: Check, project: string | undefined): Promise<string> {
    const turnId = await telemetry.scores.latest(poolOf(check, project))
    if (turnId) return turnId
    throw new Refusal('absent', 'there is no turn to try it on', 'Send some traces, or load the demo from /setup.')
  }

  const keeper: Keeper = {
    book,
    agreement,
    trial: (name, version) => trialOf(bench, book.get(name), version),
    jobs: createJobs(bench, { book, scorer, onScored: agreement }),
    waiting: queue.waiting,
    pause: live.pause,
    read(name) {
      const { version, check } = versionOf(book.get(name))
      const isAligned = check.type === 'judge' ? (aligned.get(keyOf(name, version)) ?? false) : null
      return { name, version, check, isAligned }
    },
    create: book.create,
    async revise(name, draft) {
      // Whoever revises a judge may have read its disagreements.
      const hasLabels = (await goldOf(telemetry, book.get(name))).length > 0
      return book.add(name, { ...draft, heldOutOnly: draft.heldOutOnly || hasLabels }, { use: true })
    },
    async use(name, version) {
      await book.use(name, version)
      await agreement(name)
    },
    async setLive(name, wanted) {
      if (wanted && isJudge(book.get(name))) judgeModel(bench)
      await book.setLive(name, wanted)
      live.wake()
    },
    async remove(name) {
      for (const task of [tasks.latest('score', name), tasks.latest('align', name)])
        if (task) await tasks.cancel(task.taskId)
      await book.remove(name)
      await queue.forget(name)
    },
    async tryOn(check, { turnId, project }, signal) {
      const { obstacle, ...tried } = await attempt(bench, check, turnId ?? (await latestTurn(check, project)), signal)
      if (obstacle?.why === 'budget') throw refusalFor(obstacle, bench)
      return tried
    },
  }

  return {
    ...keeper,
    queue,
    labelling: createLabelling(bench, { book, queue, onLabelled: agreement }),
    tools: evaluatorTools(keeper, bench),
    start: live.start,
    notice: live.notice,
    stop: live.stop,
  }
}
