import type { Random } from './random.ts'

/** How busy the shop is in each hour of the local day. */
const RHYTHM = [2, 1, 1, 1, 1, 2, 4, 7, 11, 14, 15, 15, 17, 16, 14, 13, 14, 16, 19, 20, 18, 13, 8, 4]
const MINUTE_MS = 60_000

/** Start times, oldest first. It draws as many numbers whatever the hour, so the rest of a run stays the same. */
export function arrivals(count: number, from: number, to: number, random: Random): number[] {
  // Each minute is listed as often as it is busy.
  const minutes: number[] = []
  for (let time = from; time <= to - MINUTE_MS; time += MINUTE_MS) {
    minutes.push(...Array<number>(RHYTHM[new Date(time).getHours()] ?? 1).fill(time))
  }
  const drawn = Array.from({ length: count - 2 }, () => random.pick(minutes) + random.between(0, MINUTE_MS - 1))
  return [from, ...drawn.sort((a, b) => a - b), to]
}
