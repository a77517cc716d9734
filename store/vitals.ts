/** What the store has to say to monitoring. */
export interface Vitals {
  /** When the oldest span that waits to be scanned was received. Null when none waits. */
  waitingSince: number | null
  /** One project's model calls since a time. Calls at an unknown price add nothing to `usd`. */
  spend: { model: string; inputTokens: number; outputTokens: number; usd: number }[]
}

export type ReadVitals = (spendOf: { project: string; since: number }) => Promise<Vitals>
