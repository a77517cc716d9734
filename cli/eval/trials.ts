import pLimit from 'p-limit'
import { MOST_IN_A_ROW } from '../../evals/experiments/run.ts'
import type { Trial } from '../../evals/experiments/trial.ts'
import { warn } from '../terminal.ts'
import type { Tried } from './standing.ts'

export interface Pace {
  repeats: number
  concurrency: number
  signal: AbortSignal
}

/** A log has no line to write over, but some CI systems end a job that is silent for long. */
const LOG_EVERY_MS = 30_000

/** Trials are missing from the result where it was interrupted, or gave up on a target that is down. */
export async function tryAll<Item extends Pick<Tried, 'tried'>>(
  items: Item[],
  { repeats, concurrency, signal }: Pace,
  attempt: (item: Item) => Promise<Trial>,
): Promise<(Item & Tried)[]> {
  const all = items.map((item) => ({ ...item, results: [] as Trial[] }))
  const slots = Array.from({ length: repeats }, () => all).flat()
  let [done, inARow, hasGivenUp] = [0, 0, false]
  const progress = (): string => `${done} of ${slots.length} trials`
  const { isTTY } = process.stderr
  const show = (text: string): unknown => isTTY && process.stderr.write(`\r\x1b[K${text}`)
  const timer = setInterval(() => isTTY || warn(progress()), LOG_EVERY_MS)
  show(progress())
  try {
    await pLimit(concurrency).map(slots, async (slot) => {
      if (signal.aborted || hasGivenUp) return
      const trial = await attempt(slot).catch((error) => (signal.aborted ? undefined : Promise.reject(error)))
      if (!trial) return
      slot.results.push(trial)
      done++
      inARow = trial.outcome === 'error' ? inARow + 1 : 0
      hasGivenUp ||= inARow >= MOST_IN_A_ROW
      show(progress())
    })
  } finally {
    clearInterval(timer)
    show('')
  }
  if (hasGivenUp && done < slots.length)
    warn(`Stopped after ${progress()}: ${MOST_IN_A_ROW} in a row ended in an error.`)
  return all
}
