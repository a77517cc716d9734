import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { Finding } from '../store/finding.ts'
import type { ChangedTurn, ChangeFeed, Changes, Freshness } from '../store/telemetry.ts'
import type { Joiner } from '../store/ties.ts'
import type { Turn } from '../store/turn.ts'
import { guardBatch, joinSafely } from './quarantine.ts'

/** How to derive and check turns, as the settings stand. One batch sees one plan. */
export interface ScanPlan {
  freshness: Freshness
  joiner: Joiner
  assemble(changed: ChangedTurn): Turn
  check(turns: Turn[]): Promise<Finding[]>
}

export interface EngineOptions {
  changes: ChangeFeed
  plan(): ScanPlan
  /** Told of the turns that traffic changed, once their findings are saved. After a crash it is told again. */
  onLive(turns: Turn[], findings: Finding[]): Promise<void>
  onError(error: unknown): void
}

export interface Engine {
  /** Scans until no turn is pending. Rejects if the store does. */
  drain(): Promise<void>
  /** From now on scans by itself: when woken, and every few seconds for turns that have gone quiet. */
  start(): void
  wake(): void
  /** Runs work that must not overlap a batch, such as deleting turns. Scanning waits for it. */
  between<Result>(work: () => Promise<Result>): Promise<Result>
  pending(): Promise<number>
  /** Resolves once scanning is not far behind, or after a while if it stays so. Ingest waits for it. */
  keepPace(): Promise<void>
  /** How far the stored turns are in being scanned again after a change of settings; null when they all are. */
  rescan(): Promise<{ done: number; total: number } | null>
  /** Finishes the batch in hand. The rest stays pending in the store. */
  stop(): Promise<void>
}

const IDLE_CHECK_MS = 5000
/** For what other processes have stored. */
const POLL_MS = 500
/** Lets the spans of a burst gather, so that their turn is derived once. */
const GATHER_MS = 50
/** About a second's work. */
const MAX_BACKLOG_BYTES = 12_000_000
/** Exporters give up after 5 s, and a scan that is stuck must not stop ingest. */
const MAX_WAIT_MS = 2000
const PACE_CHECK_MS = 10

/** Keeps turns and findings up with the stored spans. All of its progress is in the store. */
export function createEngine({ changes, plan, onLive, onError }: EngineOptions): Engine {
  let state: 'manual' | 'started' | 'stopped' = 'manual'
  let latest: Promise<unknown> = Promise.resolve()
  let woken = false
  const oneAtATime = pLimit(1)
  let timer: NodeJS.Timeout | undefined

  async function scanBatch(): Promise<boolean> {
    const current = plan()
    const next = (): Promise<Changes | null> => changes.next(current.freshness, joinSafely(current.joiner, onError))
    const first = state !== 'stopped' && (await next())
    if (!first) return false
    const guard = guardBatch({ plan: current, next, onError })
    const { batch, turns } = await guard.saveTurns(first)
    const checked = await guard.eachTurn('checked', turns, current.check)
    const findings = await guard.saveFindings(batch, checked.flat())
    const live = new Set(batch.turns.flatMap(({ live, spans }) => (live ? spans[0].traceId : [])))
    await guard.eachTurn(
      'alerted on',
      turns.filter((turn) => live.has(turn.turnId)),
      (some) => onLive(some, findings),
    )
    await batch.finish()
    return true
  }

  function drain(): Promise<void> {
    const drained = latest.then(async () => {
      woken = false
      while (await oneAtATime(scanBatch));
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
    between: oneAtATime,
    pending: () => changes.pending(plan().freshness),
    async keepPace() {
      const until = performance.now() + MAX_WAIT_MS
      while (state === 'started' && changes.backlog() > MAX_BACKLOG_BYTES && performance.now() < until)
        await sleep(PACE_CHECK_MS)
    },
    async rescan() {
      const progress = await changes.progress(plan().freshness.recipe)
      return progress.done < progress.total ? progress : null
    },
    start(): void {
      state = 'started'
      timer = setInterval(wake, changes.isShared ? POLL_MS : IDLE_CHECK_MS)
      wake()
    },
    async stop(): Promise<void> {
      state = 'stopped'
      clearInterval(timer)
      await latest
    },
  }
}
