const logFactorials = [0]

function logChoose(n: number, k: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next))
  return (logFactorials[n] ?? 0) - (logFactorials[k] ?? 0) - (logFactorials[n - k] ?? 0)
}

export interface Proportion {
  hits: number
  total: number
}

/** Fisher's exact test, one-sided: how likely `a` would have this many hits or more if both had the same rate. */
export function chanceOfExcess(a: Proportion, b: Proportion): number {
  const hits = a.hits + b.hits
  const all = logChoose(a.total + b.total, hits)
  let chance = 0
  for (let k = a.hits; k <= Math.min(a.total, hits); k++)
    chance += Math.exp(logChoose(a.total, k) + logChoose(b.total, hits - k) - all)
  return Math.min(1, chance)
}

export const Z_95 = 1.96

/** An end of Wilson's interval: the upper for a positive `z`, the lower for a negative one. */
export function wilsonBound({ hits, total }: Proportion, z: number): number {
  const rate = hits / total
  const spread = z * Math.sqrt((rate * (1 - rate)) / total + z ** 2 / (4 * total ** 2))
  return (rate + z ** 2 / (2 * total) + spread) / (1 + z ** 2 / total)
}

/** Nine times in ten, the true rate is at least this. */
export function lowestLikelyRate(proportion: Proportion): number {
  return wilsonBound(proportion, -1.2816)
}
