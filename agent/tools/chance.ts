import { chanceOfExcess, type Proportion } from '../../rules/issues/statistics.ts'

// The turns of a session resemble each other, so both tests take a session, not a turn, as one observation.

/** Fisher's exact test on the affected sessions among all, two-sided by doubling the smaller tail. */
export function chanceOfRates(before: Proportion, after: Proportion): number {
  return Math.min(1, 2 * Math.min(chanceOfExcess(before, after), chanceOfExcess(after, before)))
}

export interface Ranks {
  /** How many values each group has. */
  before: number
  after: number
  /** Of the later group's values among all. Equal values share their mean rank. */
  rankSum: number
  /** The sum of t³ − t over the sets of t equal values. */
  ties: number
}

/** The Mann-Whitney test, two-sided, by the normal approximation with corrections for ties and continuity. */
export function chanceOfRanks({ before, after, rankSum, ties }: Ranks): number {
  const all = before + after
  const variance = ((before * after) / 12) * (all + 1 - ties / (all * (all - 1)))
  if (!(variance > 1e-9)) return 1
  const distance = Math.max(0, Math.abs(rankSum - (after * (all + 1)) / 2) - 0.5)
  return Math.min(1, erfc(distance / Math.sqrt(2 * variance)))
}

/** Abramowitz and Stegun's formula 7.1.26, good to 1.5e-7. */
function erfc(x: number): number {
  const t = 1 / (1 + 0.3275911 * x)
  const terms = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429]
  return terms.reduceRight((sum, term) => (sum + term) * t, 0) * Math.exp(-x * x)
}
