import pLimit from 'p-limit'
import { SqlError, type SqlLimits } from '../sql.ts'
import { tooSlow } from './hints.ts'

export interface SlotRequest {
  sql: string
  caller: 'user' | 'engine'
  timeMs: number
  signal?: AbortSignal | undefined
}

/** Keeps statements to the limits on their length, their number and their time. */
export interface Slots {
  /** The caller gets its answer at the deadline. The slot stays taken until the work has really stopped. */
  run<Result>(request: SlotRequest, work: (stop: AbortSignal) => Promise<Result>): Promise<Result>
  stopAll(): void
}

const busy = (): SqlError => new SqlError('too many queries are running', 'Try again in a few seconds.', 'busy')

export function createSlots(limits: SqlLimits): Slots {
  // The engine has a slot of its own, so that people's queries never keep a rule waiting.
  const callers = { user: pLimit(limits.running), engine: pLimit(1) }
  const underWay = new Set<AbortController>()
  let isClosed = false

  const run: Slots['run'] = async ({ sql, caller, timeMs, signal }, work) => {
    if (sql.length > limits.statementLength)
      throw new SqlError(`the statement is over ${limits.statementLength} characters`, 'Send a shorter one.')
    // A C interface would end the text there, and run something other than what was sent.
    if (sql.includes('\0')) throw new SqlError('the statement holds a NUL character', 'Leave it out.')
    if (callers[caller].pendingCount >= limits.waiting) throw busy()

    const stopping = new AbortController()
    const stop = (): void => stopping.abort()
    underWay.add(stopping)
    signal?.addEventListener('abort', stop)
    return new Promise((resolve, reject) => {
      let started = false
      const timer = setTimeout(() => {
        reject(started ? tooSlow(timeMs) : busy())
        stop()
      }, timeMs)
      callers[caller](() => {
        if (isClosed || signal?.aborted || stopping.signal.aborted) throw busy()
        started = true
        return work(stopping.signal)
      })
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer)
          underWay.delete(stopping)
          signal?.removeEventListener('abort', stop)
        })
    })
  }

  return {
    run,
    stopAll() {
      isClosed = true
      for (const stopping of underWay) stopping.abort()
    },
  }
}
