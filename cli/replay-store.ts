import { LRUCache } from 'lru-cache'
import { createEngine, type Engine, type ScanPlan } from '../rules/engine.ts'
import type { Unchecked } from '../rules/replays.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Telemetry } from '../store/telemetry.ts'

/** Where replays' traces are stored and scanned. Its engine tells nobody what it finds. */
export interface ReplayStore extends Pick<Engine, 'between' | 'drain'> {
  /** The first call opens it, so a process that replays nothing never pays for it. */
  open(): Promise<Telemetry>
  /** Of a trace that has just been scanned. */
  uncheckedIn(traceId: string): Unchecked
  close(): Promise<void>
}

interface ReplayStoreOptions {
  open(): Promise<Telemetry>
  /** Production's. */
  plan(): ScanPlan
  rulebook: Rulebook
  keep(): number
  onError(error: unknown): void
}

/** More than are ever replayed at once. */
const REMEMBERED = 1000
/** A replay's findings are what its checks were decided by, so a change of the rules scans none again. */
const RECIPE = 'replay'

export function createReplayStore({ open, plan, rulebook, keep, onError }: ReplayStoreOptions): ReplayStore {
  const unchecked = new LRUCache<string, Unchecked>({ max: REMEMBERED })
  let opening: Promise<Telemetry> | undefined
  let engine: Engine | undefined

  function planFor({ sql }: Telemetry): ScanPlan {
    const { joiner, assemble, freshness } = plan()
    const { checkReplays } = rulebook.current()
    return {
      joiner,
      assemble,
      freshness: { ...freshness, recipe: RECIPE },
      async check(turns) {
        const scan = await checkReplays(turns, sql)
        for (const [turnId, rules] of scan.unchecked) unchecked.set(turnId, rules)
        return scan.findings
      },
    }
  }

  async function start(): Promise<Telemetry> {
    const telemetry = await open()
    const { changes } = telemetry
    engine = createEngine({
      changes,
      plan: () => planFor(telemetry),
      onLive: () => changes.keepLatest(keep()),
      onError,
    })
    engine.start()
    return { ...telemetry, append: (spans) => telemetry.append(spans).then(engine?.wake) }
  }

  function openOnce(): Promise<Telemetry> {
    opening ??= start().catch((error) => {
      opening = undefined
      throw error
    })
    return opening
  }

  return {
    open: openOnce,
    drain: () => openOnce().then(() => engine?.drain()),
    between: (work) => engine?.between(work) ?? work(),
    uncheckedIn: (traceId) => unchecked.get(traceId) ?? {},
    async close() {
      const telemetry = await opening?.catch(() => undefined)
      await engine?.stop()
      await telemetry?.close()
    },
  }
}
