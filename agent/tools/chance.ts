import { chanceOfExcess } from '../../rules/issues/statistics.ts'

// The turns of a session resemble each other, so both tests take a session, not a turn, as one observation.

export interface Rate {
  hits: number
  turns: number
  sessions: number
}

/** Fisher's exact test, two-sided, on the counts scaled down to the number of sessions. */
export function chanceOfRates(before: Rate, after: Rate): number {
  const scale = ({ hits, turns, sessions }: Rate): { hits: number; total: number } => ({
    hits: Math.round((hits * sessions) / turns),
    total: sessions,
  })
  const [a, b] = [scale(before), scale(after)]
  return Math.min(1, 2 * Math.min(chanceOfExcess(a, b), chanceOfExcess(b, a)))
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
