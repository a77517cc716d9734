import { z } from 'zod'
import { type History, type Measure, MIN_BASELINE_SAMPLES, type Sample } from '../store/history.ts'
import type { Turn } from '../store/turn.ts'

const WINDOW = 200

export interface Recollection {
  recent(turn: Turn, measure: Measure, name: string | null): Promise<Sample[]>
  /** Says how a turn of the batch came out, so that the turns after it learn only from healthy ones. */
  record(turn: Turn, flagged: boolean): void
}

/** Earlier turns' values for a batch that is checked in order of time. Each series is read from the store once. */
export function recollect(history: Pick<History, 'samples'>, batch: Turn[]): Recollection {
  const times = batch.map((turn) => turn.startTime)
  const range = { from: Math.min(...times), to: Math.max(...times) }
  const series = new Map<string, Promise<Sample[]>>()
  const outcomes = new Map<string, boolean>()
  return {
    record: (turn, flagged) => void outcomes.set(turn.turnId, flagged),
    async recent({ project, turnId, startTime }, measure, name) {
      const key = JSON.stringify([project, measure, name])
      const samples = series.get(key) ?? history.samples({ project, measure, name, ...range })
      series.set(key, samples)
      const all = await samples
      const latest: Sample[] = []
      for (
        let at = all.findLastIndex((sample) => sample.startTime < startTime);
        at >= 0 && latest.length < WINDOW;
        at--
      ) {
        const sample = all[at] as Sample
        if (sample.turnId !== turnId && !(outcomes.get(sample.turnId) ?? sample.flagged)) latest.push(sample)
      }
      return latest.reverse()
    },
  }
}

export function baselineOptions(timesUsual: number): { timesUsual: z.ZodDefault<z.ZodNumber> } {
  const description = 'How many times the median of recent healthy turns is too much; 0 switches the baseline off'
  return { timesUsual: z.number().nonnegative().default(timesUsual).describe(description) }
}

export interface Limits {
  fixed: number
  timesUsual: number
  minExcess: number
  samples(): Promise<Sample[]>
  format(value: number): string
}

export interface Limit {
  value: number
  /** For a finding's message. */
  text: string
}

/** The limit that a value is past: the fixed one, else the learnt one, else none. */
export async function limitOf(value: number, limits: Limits): Promise<Limit | undefined> {
  const { fixed, timesUsual, minExcess, format } = limits
  if (value > fixed) return { value: fixed, text: `limit ${format(fixed)}` }
  if (timesUsual === 0 || value <= minExcess) return undefined
  const samples = await limits.samples()
  // Most values are ordinary, which shows without sorting.
  if (samples.filter((sample) => sample.value * timesUsual < value).length * 2 < samples.length) return undefined
  if (new Set(samples.map((sample) => sample.turnId)).size < MIN_BASELINE_SAMPLES) return undefined
  const sorted = samples.map((sample) => sample.value).sort((a, b) => a - b)
  const at = (share: number): number => sorted[Math.floor((sorted.length - 1) * share)] ?? 0
  // Twice the 95th percentile keeps it quiet where values vary widely by nature.
  const learnt = Math.max(at(0.5) * timesUsual, at(0.95) * 2, at(0.5) + minExcess)
  return value > learnt ? { value: learnt, text: `usually ${format(at(0.5))}` } : undefined
}
