/** The demo swaps in a simulated clock. In production: `{ now: Date.now, sleep: setTimeout }` of node:timers/promises. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  sleep(ms: number): Promise<void>
}
