import type { Finding } from '../store/finding.ts'
import type { ChangedTurn, ChangeFeed, Freshness } from '../store/telemetry.ts'
import type { Turn } from '../store/turn.ts'

export interface EngineOptions {
  changes: ChangeFeed
  assemble(changed: ChangedTurn): Turn
  check(turns: Turn[]): Promise<Finding[]>
  freshness(): Freshness
  onError(error: unknown): void
}

export interface Engine {
  /** Scans until no turn is pending. Rejects if the store does. */
  drain(): Promise<void>
  /** From now on scans by itself: when woken, and every few seconds for turns that have gone quiet. */
  start(): void
  wake(): void
  pending(): Promise<number>
  /** Finishes the batch in hand. The rest stays pending in the store. */
  stop(): Promise<void>
}

const IDLE_CHECK_MS = 5000
/** Lets the spans of a burst gather, so that their turn is derived once. */
const GATHER_MS = 50

/** Keeps turns and findings up with the stored spans. All of its progress is in the store. */
export function createEngine({ changes, assemble, check, freshness, onError }: EngineOptions): Engine {
  let state: 'manual' | 'started' | 'stopped' = 'manual'
  let latest: Promise<unknown> = Promise.resolve()
  let woken = false
  let timer: NodeJS.Timeout | undefined

  /** One turn that cannot be read must not hold up all that follow it. Its spans stay whole in the store. */
  function assembleSafely(changed: ChangedTurn): Turn {
    try {
      return assemble(changed)
    } catch (cause) {
      onError(new Error(`The attributes of trace ${changed.spans[0].traceId} could not be read`, { cause }))
      const spans = changed.spans.map((span) => ({ ...span, attributes: {}, events: [] }))
      return assemble({ ...changed, spans: spans as ChangedTurn['spans'] })
    }
  }

  async function scanBatch(): Promise<boolean> {
    const batch = state !== 'stopped' && (await changes.next(freshness()))
    if (!batch) return false
    const turns = batch.turns.map(assembleSafely)
    await batch.saveTurns(turns)
    await batch.saveFindings(await check(turns))
    return true
  }

  function drain(): Promise<void> {
    const drained = latest.then(async () => {
      woken = false
      while (await scanBatch());
    })
    latest = drained.catch(() => undefined)
    return drained
  }

  function wake(): void {
    if (state !== 'started' || woken) return
    woken = true
    setTimeout(() => drain().catch(onError), GATHER_MS)
  }

  return {
    drain,
    wake,
    pending: () => changes.pending(freshness()),
    start(): void {
      state = 'started'
      timer = setInterval(wake, IDLE_CHECK_MS)
      wake()
    },
    async stop(): Promise<void> {
      state = 'stopped'
      clearInterval(timer)
      await latest
    },
  }
}
