import pLimit from 'p-limit'
import { SHUTDOWN } from '../harness/endings.ts'
import type { Provider } from '../harness/provider.ts'
import { OWN_FAULT } from '../refusal.ts'
import type { Pause, Pauses } from './pauses.ts'
import { abandon, type Hindrance, perform, type Workshop } from './perform.ts'
import { type Job, type Run, type RunBook, TRIGGERS } from './runs.ts'

/** Does the jobs of the open runs, one at a time. */
export interface Worker {
  wake(): void
  /** A person wants this run to go on, whether or not the background is on or paused. */
  press(run: Run): void
  /** Work on it is going on, or about to. */
  isActive(run: Run): boolean
  inHand(): { run: Run; job: Job | undefined } | undefined
  cancel(run: Run): Promise<void>
  /** Cuts off the job in hand, unless a person asked for it. */
  stopBackground(): void
  stop(): Promise<void>
}

export interface WorkerOptions {
  workshop: Workshop & { runs: RunBook }
  pauses: Pauses
  provider(): Provider | null
  isOn(): boolean
  /** False when the run has no work left. */
  plan(run: Run): Promise<boolean>
  /** Opens the runs that have come due. */
  openDue(): Promise<void>
}

/** Past this, the fault may be the job's own, and it must not hold up the rest for ever. */
const MAX_FAILURES = 5

export function createWorker({ workshop, pauses, provider, isOn, plan, openDue }: WorkerOptions): Worker {
  const { runs, onError } = workshop
  const cancelling = pLimit(1)
  const pressed = new Set<Run>()
  let current: { run: Run; job: Job | undefined; stopper: AbortController; done: Promise<void> } | undefined
  let working: Promise<void> | undefined
  let [isWoken, isStopped] = [false, false]

  const isFree = (): boolean => isOn() && !pauses.current()
  const isActive = (run: Run): boolean =>
    run.endedAt === null && !run.cancelled && provider() !== null && (pressed.has(run) || isFree())

  async function work(): Promise<void> {
    while (!isStopped) {
      isWoken = false
      const model = provider()
      if (model && isFree()) await openDue()
      const [run] = runs
        .open()
        .filter(isActive)
        .reverse()
        .sort((a, b) => rankOf(a) - rankOf(b))
      if (!run || !model || isStopped) return
      const stopper = new AbortController()
      current = { run, job: undefined, stopper, done: step(run, model, stopper.signal) }
      await current.done
      current = undefined
    }
  }

  function rankOf(run: Run): number {
    return pressed.has(run) ? -1 : TRIGGERS.indexOf(run.trigger)
  }

  async function step(run: Run, model: Provider, signal: AbortSignal): Promise<void> {
    let job: Job | undefined
    try {
      if (!(await plan(run))) return await end(run)
      // A job that the provider failed on lets the others go first.
      job = run.jobs.filter(({ state }) => state === 'pending').sort((a, b) => a.failures - b.failures)[0]
      if (!job || signal.aborted) return await runs.save(run)
      if (current) current.job = job
      run.note = null
      await runs.save(run)
      const hindrance = await perform(run, job, model, signal, workshop)
      if (hindrance) await hindered(run, job, hindrance)
      else if (job.state === 'failed') await hold(run, await pauses.forFailedJob(job.outcome))
      else if (job.state === 'done') await pauses.clear()
    } catch (error) {
      onError(error)
      // It would fail again at once, and for ever.
      const outcome = OWN_FAULT
      const failed = { state: 'failed', outcome, endedAt: Date.now() }
      if (job) await abandon(run, job, 'failed', outcome, workshop).catch(() => job && Object.assign(job, failed))
      else Object.assign(run, { stages: [], endedAt: Date.now(), note: outcome })
      await runs.save(run).catch(onError)
    }
  }

  async function hindered(run: Run, job: Job, hindrance: Hindrance): Promise<void> {
    if (hindrance.why === 'stopped') return runs.save(run)
    if (hindrance.why === 'budget') return hold(run, await pauses.forBudget(hindrance.over))
    const pause = await pauses.forProvider(hindrance.message)
    if (++job.failures >= MAX_FAILURES) await abandon(run, job, 'failed', pause.message, workshop)
    await hold(run, pause)
  }

  /** A pause stops a person's run too, until they press again. */
  async function hold(run: Run, pause: Pause | null): Promise<void> {
    if (!pause) return
    if (run.stages.length === 0 && run.jobs.every(({ state }) => state !== 'pending')) return end(run)
    run.note = pause.message
    pressed.delete(run)
    await runs.save(run)
  }

  async function end(run: Run): Promise<void> {
    pressed.delete(run)
    run.endedAt ??= Date.now()
    await runs.save(run)
  }

  function wake(): void {
    isWoken = true
    working ??= work()
      .catch(onError)
      .finally(() => {
        working = undefined
        if (isWoken && !isStopped) wake()
      })
  }

  return {
    wake,
    isActive,
    inHand: () => current,
    press(run) {
      pressed.add(run)
      wake()
    },
    cancel: (run) =>
      cancelling(async () => {
        if (run.endedAt !== null) return
        run.cancelled = true
        if (current?.run === run) {
          current.stopper.abort()
          await current.done
        }
        for (const job of run.jobs.filter(({ state }) => state === 'pending'))
          await abandon(run, job, 'skipped', 'The run was cancelled.', workshop).catch(onError)
        await end(run)
      }),
    stopBackground() {
      if (current && !pressed.has(current.run)) current.stopper.abort()
    },
    async stop() {
      isStopped = true
      current?.stopper.abort(SHUTDOWN)
      await working
    },
  }
}
