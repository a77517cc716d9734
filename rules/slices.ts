import { setImmediate } from 'node:timers/promises'

// Scanning shares its thread with every request, and a read of the store takes several turns of the event loop.

const SLICE_MS = 3
let yieldedAt = 0

export function isTimeToYield(): boolean {
  return performance.now() - yieldedAt > SLICE_MS
}

export async function yieldToOthers(): Promise<void> {
  await setImmediate()
  yieldedAt = performance.now()
}
