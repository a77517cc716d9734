/** With fewer, even a change in all of them the same way happens by chance over one time in twenty. */
export const FEWEST = 6

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}

/**
 * A 95% interval for the mean of paired differences: Student's, once a difference of `reach` each way has been added.
 * Those two stand for what a small sample may have missed, so differences that are all alike never give a width of 0.
 */
export function pairedInterval(differences: number[], reach: number): [low: number, high: number] {
  const values = [...differences, reach, -reach]
  const centre = mean(values)
  const degrees = values.length - 1
  const half = criticalT(degrees) * Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / degrees)
  return [centre - half, centre + half]
}

const criticals = new Map<number, number>()

/** 95% of Student's t lies within this of 0. */
export function criticalT(degrees: number): number {
  const known = criticals.get(degrees)
  if (known) return known
  let [low, high] = [0, Math.PI / 2]
  while (high - low > 1e-14) {
    const angle = (low + high) / 2
    if (shareWithin(angle, degrees) < 0.95) low = angle
    else high = angle
  }
  const critical = Math.sqrt(degrees) * Math.tan(low)
  criticals.set(degrees, critical)
  return critical
}

/** With t = √degrees · tan(angle) the density is a power of the cosine, whose integral reduces two powers at a time. */
function shareWithin(angle: number, degrees: number): number {
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
  const isOdd = degrees % 2 === 1
  let share = isOdd ? (2 * angle) / Math.PI : 0
  let term = isOdd ? (2 * sine * cosine) / Math.PI : sine
  for (let next = isOdd ? 3 : 2; next <= degrees; next += 2) {
    share += term
    term *= (cosine ** 2 * (next - 1)) / next
  }
  return share
}
