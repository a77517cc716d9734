import { setTimeout as sleep } from 'node:timers/promises'
import { deadlineIn } from '../../store/deadline.ts'
import type { Reads, TurnDetail } from '../../store/reads.ts'
import { rootSpanIdOf } from '../../store/replays.ts'
import { endTimeOf } from '../../store/span.ts'

const SCAN_MS = 60_000
const POLL_MS = 100
/** A span that ends this near the answer is taken for the agent's last. */
const NEAR_MS = 250
/** An agent that sent nothing is not waited for again while its replays follow each other this closely. */
const SILENCE_MS = 30_000

/** The turn with its findings, as far as its spans have arrived. */
export async function readScanned(reads: Reads, traceId: string, signal: AbortSignal): Promise<TurnDetail | null> {
  const patience = deadlineIn(SCAN_MS)
  const scanned = (): Promise<void> => reads.untilScanned([traceId], AbortSignal.any([signal, patience]))
  await scanned()
  signal.throwIfAborted()
  return patience.aborted ? null : reads.turn(traceId)
}

export interface Awaited {
  traceId: string
  /** Names the agent, such as by its address. */
  agent: string
  answeredAt: number
  /** Its process has ended, so what it had to send it has sent. */
  hasExited: boolean
  limitMs: number
  signal: AbortSignal
}

/** Waits for the spans that an agent sends in batches, after it has answered. */
export function createArrivals(reads: Reads): (awaited: Awaited) => Promise<void> {
  const silent = new Map<string, { traceId: string; at: number }>()
  const spanCount = async (traceId: string): Promise<number> => (await reads.turn(traceId))?.spans.length ?? 0

  /** The spans of its previous replay may have come after all, as when tracing has just been switched on. */
  async function isSilent(agent: string): Promise<boolean> {
    for (const [key, { at }] of silent) if (Date.now() - at > SILENCE_MS) silent.delete(key)
    const last = silent.get(agent)
    return last !== undefined && (await spanCount(last.traceId)) <= 1
  }

  return async (awaited) => {
    const { traceId, agent, answeredAt, limitMs, signal } = awaited
    const isHopeless = await isSilent(agent)
    let atFirst: number | undefined
    for (;;) {
      const detail = await readScanned(reads, traceId, signal)
      const count = detail?.spans.length ?? 0
      atFirst ??= count
      const isOver = Date.now() >= answeredAt + limitMs
      if (count > 1) silent.delete(agent)
      else if (isOver || isHopeless) return void silent.set(agent, { traceId, at: Date.now() })
      if (isOver) return
      await sleep(POLL_MS, undefined, { signal })
      // Spans that are sent one by one can overtake each other, so it takes a quiet moment too.
      if (detail && isWhole(detail, count > atFirst, awaited))
        if ((await readScanned(reads, traceId, signal))?.spans.length === count) return
    }
  }
}

/** A span is sent when it ends, so a parent comes after its children. */
function isWhole({ spans }: TurnDetail, hasGrown: boolean, { traceId, answeredAt, hasExited }: Awaited): boolean {
  const rootId = rootSpanIdOf(traceId)
  const own = spans.filter(({ spanId }) => spanId !== rootId)
  if (own.length === 0) return false
  const known = new Set(spans.map(({ spanId }) => spanId))
  const tops = own.filter(({ parentSpanId }) => !parentSpanId || parentSpanId === rootId || !known.has(parentSpanId))
  const isLast = own.some((span) => Math.abs(answeredAt - endTimeOf(span)) < NEAR_MS)
  if (tops.some(({ parentSpanId }) => parentSpanId !== rootId)) return hasExited || (hasGrown && isLast)
  return hasExited || hasGrown || isLast
}
