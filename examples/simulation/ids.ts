import { createHash } from 'node:crypto'
import type { tracing } from '@opentelemetry/sdk-node'

/** The same ids on every run with this seed, so that a run which was cut short can be sent again. */
export function repeatableIds(seed: number): tracing.IdGenerator {
  let count = 0
  const next = (length: number): string =>
    createHash('sha256').update(`${seed}/${count++}`).digest('hex').slice(0, length)
  return { generateTraceId: () => next(32), generateSpanId: () => next(16) }
}
