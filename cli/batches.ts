import type { FilePart } from '../collector/files/read.ts'
import type { Span } from '../store/span.ts'

/** What is read is handed on at this size, since a commit costs much the same whatever it holds. */
const BATCH = { bytes: 8 * 2 ** 20, spans: 20_000 }

export type Take = (spans: Span[]) => Promise<unknown>

export interface Batches {
  add(part: FilePart): Promise<void>
  /** Resolves once all has been taken. */
  flush(): Promise<void>
  /** Resolves once nothing is under way, whatever came of it. */
  idle(): Promise<unknown>
}

/** One batch is taken while the next is read. */
export function createBatches(take: Take): Batches {
  let gathered: Span[] = []
  let bytes = 0
  let taking: Promise<unknown> = Promise.resolve()
  const idle = (): Promise<unknown> => taking.catch(() => undefined)

  async function handOn(): Promise<void> {
    await taking
    if (gathered.length > 0) taking = take(gathered)
    // A failure is thrown when it is next waited for.
    idle()
    gathered = []
    bytes = 0
  }

  return {
    async add({ spans, size }) {
      for (const span of spans) {
        gathered.push(span)
        bytes += size / spans.length
        if (bytes >= BATCH.bytes || gathered.length >= BATCH.spans) await handOn()
      }
    },
    async flush() {
      await handOn()
      await taking
    },
    idle,
  }
}
