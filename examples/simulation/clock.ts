import type { Clock } from '../shop-agent/clock.ts'

/** Jumps to the next sleeper once nothing else can run, so that calls made side by side overlap as they would live. */
export function simulatedClock(start: number): Clock {
  let now = start
  const sleepers: { until: number; wake(): void }[] = []

  function wakeFirst(): void {
    const first = sleepers.sort((a, b) => a.until - b.until).shift()
    if (!first) return
    now = first.until
    first.wake()
  }

  return {
    now: () => now,
    sleep: (ms) =>
      new Promise((wake) => {
        sleepers.push({ until: now + Math.round(ms), wake })
        setImmediate(wakeFirst)
      }),
  }
}
