import type { LimitFunction } from 'p-limit'
import { OWN_FAULT } from '../../agent/refusal.ts'
import type { Replayer } from '../replay/index.ts'
import type { Workbench } from '../workbench.ts'
import type { Experiment } from './experiment.ts'
import { type Entry, keyOf, type Records, type Slot } from './records.ts'
import { runTrial, type Trying } from './trial.ts'

/** One variant's trials that may end in an error in a row before the experiment stops. */
export const MOST_IN_A_ROW = 5

interface Running {
  /** Its `done` and `errors` are kept up to date. */
  experiment: Experiment
  records: Records
  /** Shared by all experiments. */
  inTurn: LimitFunction
  signal: AbortSignal
}

/** Runs the trials that are missing or ended in an error. It gives the reason if it had to stop by itself. */
export async function runTrials(
  bench: Workbench,
  replayer: Replayer,
  { experiment, records, inTurn, signal }: Running,
): Promise<string | undefined> {
  const [tryings, entries, write] = await Promise.all([records.tryings(), records.entries(), records.writer()])
  const { missing, erred } = slotsLeft(experiment, entries)
  // The errors come last, the oldest first, so that cases which can never be tried do not keep the rest from their turn.
  const queue = [...missing, ...erred].values()
  const again = new Set(erred)
  const inARow = experiment.variants.map(() => 0)
  let reason: string | undefined

  async function attempt(slot: Slot): Promise<void> {
    if (reason || signal.aborted) return
    const tried = await records.caseAt(slot.at)
    const trial = await runTrial(bench, replayer, tried, tryings[slot.variant] as Trying, signal)
    await write(slot, tried, trial)
    experiment.done += Number(!again.has(slot))
    experiment.errors += Number(trial.outcome === 'error') - Number(again.has(slot))
    const failures = trial.outcome === 'error' ? (inARow[slot.variant] ?? 0) + 1 : 0
    inARow[slot.variant] = failures
    if (failures >= MOST_IN_A_ROW)
      reason ??= `${failures} trials in a row of ${experiment.variants[slot.variant]?.name} ended in an error. ${trial.why}`
  }

  async function work(): Promise<void> {
    for (const slot of queue) {
      if (reason || signal.aborted) return
      await whenFree(inTurn, signal, () => attempt(slot)).catch((error) => {
        if (signal.aborted) return
        bench.onError(error)
        reason ??= OWN_FAULT
      })
    }
  }

  await Promise.all(Array.from({ length: experiment.concurrency }, work))
  return reason
}

/** Once it has begun it is waited for. Until then an abort ends the wait, which may be for another's long trials. */
function whenFree(inTurn: LimitFunction, signal: AbortSignal, task: () => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve()
    signal.addEventListener('abort', giveUp, { once: true })
    inTurn(() => {
      signal.removeEventListener('abort', giveUp)
      return task()
    }).then(resolve, reject)
  })
}

/** The variants try a case one after another, and take turns to go first, so that drift and warm caches hit all alike. */
function slotsLeft({ cases, variants, repeats }: Experiment, entries: Entry[]): { missing: Slot[]; erred: Slot[] } {
  const tried = new Set(entries.map(keyOf))
  const slots: Slot[] = []
  for (let repeat = 0; repeat < repeats; repeat++)
    for (let at = 0; at < cases; at++)
      for (const place of variants.keys()) slots.push({ at, repeat, variant: (place + at + repeat) % variants.length })
  return {
    missing: slots.filter((slot) => !tried.has(keyOf(slot))),
    erred: entries.filter(({ outcome }) => outcome === 'error').sort((a, b) => a.seq - b.seq),
  }
}
