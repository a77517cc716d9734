import { Z_95 } from '../../rules/issues/statistics.ts'

/** How often people and a judge gave each pair of verdicts. */
export interface Confusion {
  bothPass: number
  bothFail: number
  /** People failed it, and the judge passed it. */
  missed: number
  /** People passed it, and the judge failed it. */
  falseAlarms: number
}

export interface Kappa {
  value: number
  low: number
  high: number
}

/**
 * Cohen's kappa with a 95% interval. Null where chance alone would give full agreement, as when all say "pass".
 * The usual interval has no width at full agreement, and is too narrow for few labels. So it is taken from the table
 * with one added to each cell, and stretched to hold the value.
 */
export function kappaOf({ bothPass, bothFail, missed, falseAlarms }: Confusion): Kappa | null {
  if (missed + falseAlarms === 0 && bothPass * bothFail === 0) return null
  const { value } = estimate(bothPass, falseAlarms, missed, bothFail)
  const padded = estimate(bothPass + 1, falseAlarms + 1, missed + 1, bothFail + 1)
  return {
    value,
    low: Math.max(-1, Math.min(value, padded.value - Z_95 * padded.error)),
    high: Math.min(1, Math.max(value, padded.value + Z_95 * padded.error)),
  }
}

/** For the rows (a, b) and (c, d), with the large-sample standard error of Fleiss, Cohen and Everitt. */
function estimate(a: number, b: number, c: number, d: number): { value: number; error: number } {
  const n = a + b + c + d
  const [row, column] = [(a + b) / n, (a + c) / n]
  const byChance = row * column + (1 - row) * (1 - column)
  // In whole numbers, so that a kappa of exactly 0.6 is not a hair under it.
  const value = (2 * (a * d - b * c)) / ((a + b) * (b + d) + (a + c) * (c + d))
  const rest = 1 - value
  const agreed = a * (1 - (row + column) * rest) ** 2 + d * (1 - (2 - row - column) * rest) ** 2
  const differed = rest ** 2 * (b * (column + 1 - row) ** 2 + c * (1 - column + row) ** 2)
  const variance = ((agreed + differed) / n - (value - byChance * rest) ** 2) / (n * (1 - byChance) ** 2)
  return { value, error: Math.sqrt(Math.max(0, variance)) }
}

/** McNemar's exact test, two-sided: how likely so uneven a split is if two judges are equally good. */
export function chanceOfSplit(fixed: number, broken: number): number {
  const n = fixed + broken
  let [logTerm, tail] = [-n * Math.LN2, 0]
  for (let k = 0; k <= Math.min(fixed, broken); k++) {
    tail += Math.exp(logTerm)
    logTerm += Math.log((n - k) / (k + 1))
  }
  return Math.min(1, 2 * tail)
}
