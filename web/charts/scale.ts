const MOST_STEPS = 4
const LEAST_STEP = 1e-300

/** Round values from 0 to just past the data. Recharts' own always fill their count, which can leave half a plot empty. */
export function ticksFor(values: number[], { isWhole }: { isWhole: boolean }): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), 0)
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low < 0 ? 0 : 1)
  const least = Math.max(high / MOST_STEPS - low / MOST_STEPS, isWhole ? 1 : LEAST_STEP)
  const power = 10 ** Math.floor(Math.log10(least))
  const step = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)]
  return Array.from({ length: last - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12)))
}

/** How far a stack reaches below 0, and above it. */
export function reachOf(stack: number[]): number[] {
  return [Math.min, Math.max].map((side) => stack.reduce((sum, value) => sum + side(value, 0), 0))
}
