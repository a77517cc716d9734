import { HOUR } from '../../store/buckets.ts'
import { excerpt } from '../../store/format.ts'
import type { Workspace } from '../../store/workspace.ts'
import { type DailyLimits, MAKE_ROOM, noRoom, type Spending } from '../spending.ts'

export interface Pause {
  why: 'budget' | 'provider' | 'model'
  message: string
  until: number
}

/** Keeps background work from asking again and again. It outlasts a restart. */
export interface Pauses {
  current(): Pause | null
  forBudget(over: keyof DailyLimits): Promise<Pause>
  forProvider(message: string): Promise<Pause>
  /** A model that cannot do the work would spend the whole budget on failing. */
  forFailedJob(outcome: string): Promise<Pause | null>
  /** A job has come to its end, so both are in order. */
  clear(): Promise<void>
}

const FAILED_JOBS_IN_A_ROW = 3
const FIRST_WAIT_MS = 60_000

export async function openPauses(workspace: Workspace, spending: Spending, worker: string): Promise<Pauses> {
  const { limits } = spending
  const stored = await workspace.collection<Pause & { failures: number; limits: DailyLimits }>(`${worker}-pause`)
  const failures = (): number => stored.items.get('')?.failures ?? 0

  async function set(pause: Pause, failed: number): Promise<Pause> {
    const { dailyUsd, dailyTokens } = limits()
    await stored.put('', { ...pause, failures: failed, limits: { dailyUsd, dailyTokens } })
    return pause
  }

  return {
    current() {
      const pause = stored.items.get('')
      if (!pause || pause.until <= Date.now()) return null
      const wasRaised = limits().dailyUsd > pause.limits.dailyUsd || limits().dailyTokens > pause.limits.dailyTokens
      return pause.why === 'budget' && wasRaised ? null : { why: pause.why, message: pause.message, until: pause.until }
    },
    forBudget(over) {
      const message = `${noRoom(over, limits())}. ${MAKE_ROOM}`
      return set({ why: 'budget', message, until: spending.today().resetsAt }, failures())
    },
    forProvider(message) {
      const wait = Math.min(HOUR, FIRST_WAIT_MS * 2 ** failures())
      return set({ why: 'provider', message, until: Date.now() + wait }, failures() + 1)
    },
    async forFailedJob(outcome) {
      const failed = failures() + 1
      const isStreak = failed >= FAILED_JOBS_IN_A_ROW
      const wait = Math.min(24, 2 ** (failed - FAILED_JOBS_IN_A_ROW)) * HOUR
      const message = `${failed} jobs in a row have failed, so this model may not be up to the work. The last: ${excerpt(outcome, 300)}`
      const pause = await set({ why: 'model', message, until: isStreak ? Date.now() + wait : 0 }, failed)
      return isStreak ? pause : null
    },
    clear: async () => (stored.items.size > 0 ? stored.remove('') : undefined),
  }
}
