import { SHUTDOWN } from '../../agent/harness/endings.ts'
import { openPauses, type Pause } from '../../agent/investigator/pauses.ts'
import type { Obstacle } from '../../agent/payer.ts'
import { DAY } from '../../store/buckets.ts'
import type { Workbench } from '../workbench.ts'
import { type Book, type Evaluator, isJudge, poolOf, versionOf } from './book.ts'
import type { NewScore, Scorer } from './scoring.ts'

/** Scores a share of the traffic. What is due follows from the stores, so a restart loses nothing. */
export interface LiveScoring {
  start(): void
  /** Traffic has come. */
  notice(): void
  /** An evaluator has changed. */
  wake(): void
  /** It holds for judges alone. */
  pause(): Pause | null
  stop(): Promise<void>
}

/** A score is never recomputed, so it waits for the spans that exporters send after the root, and for a session's end. */
const QUIET_MS = { turn: 10_000, session: 30 * 60_000 }
/** What the budget has left unscored for this long is let go. */
const REACH_MS = 2 * DAY
/** Small for judges, so that a slow one does not hold up the others. */
const BATCH = { judge: 5, code: 200 }
/** The budget can be raised at any time. */
const RECHECK_MS = 60_000
/** Past this, the provider may be refusing this very turn, which must not block the rest. */
const MOST_ATTEMPTS = 3
const NEVER = Number.POSITIVE_INFINITY

export async function openLiveScoring(
  bench: Workbench,
  { book, scorer, onScored }: { book: Book; scorer: Scorer; onScored(name: string): Promise<unknown> },
): Promise<LiveScoring> {
  const { scores } = bench.telemetry
  const pauses = await openPauses(bench.workspace, bench.spending, 'judges')
  const stopper = new AbortController()
  const refused = new Map<string, { turnId: string; times: number }>()
  let alarm: { at: number; timer: NodeJS.Timeout } | undefined
  let working: Promise<void> = Promise.resolve()
  let trafficSettlesAt = 0
  let [isStarted, isQueued] = [false, false]

  function wakeAt(at: number): void {
    if (!isStarted || at >= (alarm?.at ?? NEVER) || !book.list().some(({ live }) => live)) return
    clearTimeout(alarm?.timer)
    alarm = { at, timer: setTimeout(wake, at - Date.now()).unref() }
  }

  function wake(): void {
    clearTimeout(alarm?.timer)
    alarm = undefined
    if (!isStarted || isQueued) return
    isQueued = true
    working = working.then(async () => {
      isQueued = false
      // The turns of the latest notice may not count as scanned yet.
      if (trafficSettlesAt > Date.now()) wakeAt(trafficSettlesAt)
      for (const evaluator of book.list()) wakeAt(await batch(evaluator).catch(afterBug))
    })
  }

  function afterBug(error: unknown): number {
    if (!stopper.signal.aborted) bench.onError(error)
    return Date.now() + RECHECK_MS
  }

  /** Gives the time at which it will have more to do. */
  async function batch(evaluator: Evaluator): Promise<number> {
    const { name, live } = evaluator
    const kind = isJudge(evaluator) ? 'judge' : 'code'
    if (!live || !isStarted || (kind === 'judge' && !bench.models.providerFor('judge'))) return NEVER
    const pause = kind === 'judge' && pauses.current()
    if (pause) return Math.min(pause.until, Date.now() + RECHECK_MS)

    const { version, check } = versionOf(evaluator)
    const pool = poolOf(check, live.project)
    const quietBefore = Date.now() - QUIET_MS[pool.scope]
    const since = Math.max(live.since, Date.now() - REACH_MS)
    const due = await scores.due(pool, { evaluator: name, share: live.share, since, quietBefore, limit: BATCH[kind] })
    const ready = due.filter(({ receivedAt }) => receivedAt <= quietBefore)
    if (ready.length === 0) return (due[0]?.receivedAt ?? NEVER) + QUIET_MS[pool.scope]

    for (const { turnId } of ready) {
      if (book.find(name) !== evaluator || (kind === 'judge' && pauses.current())) break
      const outcome = await scorer.score({ evaluator: name, version, check, sampled: true }, turnId, stopper.signal)
      if (kind === 'judge') await heed(outcome)
    }
    await onScored(name)
    return Date.now()
  }

  async function heed({ score, obstacle }: { score: NewScore; obstacle?: Obstacle }): Promise<unknown> {
    if (obstacle?.why === 'budget') return pauses.forBudget(obstacle.over)
    if (!obstacle) return score.verdict === 'error' ? pauses.forFailedJob(score.reason) : pauses.clear()
    const last = refused.get(score.evaluator)
    const times = last?.turnId === score.turnId ? last.times + 1 : 1
    refused.set(score.evaluator, { turnId: score.turnId, times })
    if (times >= MOST_ATTEMPTS) await scores.save(score)
    return pauses.forProvider(obstacle.message)
  }

  return {
    wake,
    start() {
      isStarted = true
      wake()
    },
    notice() {
      trafficSettlesAt = Date.now() + QUIET_MS.turn
      wakeAt(trafficSettlesAt)
    },
    pause: pauses.current,
    async stop() {
      isStarted = false
      clearTimeout(alarm?.timer)
      stopper.abort(SHUTDOWN)
      await working
    },
  }
}
