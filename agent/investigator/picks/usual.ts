import { MIN_BASELINE_SAMPLES } from '../../../store/history.ts'

/** What a quantity is usually like. Sizes and times vary by factors, so distances are between logarithms. */
export interface Usual {
  median: number
  /** A distance that chance is unlikely to give any of the values, however many there are. */
  beyondChance: number
  /** How many standard deviations a value is above the median, or below it if negative. */
  distance(value: number): number
}

/** The customary bound for an outlier by a robust z-score. */
export const FAR = 3.5
/** Where all values are the same, a small change still is not far. */
const LEAST_SPREAD = 0.15
/** How many standard deviations a normal distribution's first and last deciles are from its median. */
const DECILE = 1.2816

/**
 * Each side's spread comes from its decile. A tenth of the values may then be wild, while a second kind of ordinary
 * turn, which the median deviation would overlook, widens it. Null when too few values are known.
 */
export function usualOf(values: (number | null)[]): Usual | null {
  const known = values.filter((value): value is number => value !== null && value > 0).sort((a, b) => a - b)
  if (known.length < MIN_BASELINE_SAMPLES) return null
  const at = (share: number): number => known[Math.round((known.length - 1) * share)] ?? 0
  const median = at(0.5)
  const spread = (share: number): number => Math.max(LEAST_SPREAD, Math.abs(Math.log(at(share) / median)) / DECILE)
  return {
    median,
    beyondChance: Math.max(FAR, Math.sqrt(2 * Math.log(10 * known.length))),
    distance: (value) => Math.log(value / median) / spread(value > median ? 0.9 : 0.1),
  }
}

export function timesOver(value: number, usual: number): string {
  const ratio = value / usual
  return `${ratio < 10 ? Number(ratio.toFixed(1)) : Math.round(ratio)} times`
}
