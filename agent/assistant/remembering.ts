import pLimit from 'p-limit'
import type { EventLog } from '../harness/log.ts'
import type { Memories } from '../harness/memory.ts'
import { questionsIn, updateMemory } from '../harness/memory-writer.ts'
import type { Models } from '../providers/models.ts'
import type { Tracer } from '../tracing.ts'

/** The one background job that writes memories, a chat at a time. */
export interface Remembering {
  /** It replaces a job of the same chat that has not ended. */
  queue(user: string, log: EventLog): void
  drop(chatId: string): void
  stop(): Promise<void>
}

interface RememberingOptions {
  models: Models
  memories: Memories
  tracer(): Promise<Tracer>
  onError(error: unknown): void
}

const TIMEOUT_MS = 120_000
/** `tracehound ask` may stop its server as soon as it has the answer, and that chat is to be remembered too. */
const GRACE_MS = 10_000

export function createRemembering({ models, memories, tracer, onError }: RememberingOptions): Remembering {
  const oneAtATime = pLimit(1)
  const jobs = new Map<string, AbortController>()
  const drop = (chatId: string): void => jobs.get(chatId)?.abort()

  return {
    drop,
    queue(user, { id, events }) {
      const job = { user, memories, questions: questionsIn(events), edits: memories.edits(user) }
      const stopper = new AbortController()
      drop(id)
      jobs.set(id, stopper)
      oneAtATime(async () => {
        const provider = models.providerFor('memory')
        if (!provider || stopper.signal.aborted) return
        const trace = (await tracer()).start({ agent: 'memory', sessionId: undefined, user, question: undefined })
        const timer = setTimeout(() => stopper.abort('timeout'), TIMEOUT_MS)
        // After a failure the old memory stands, and the trace says why.
        const outcome = await updateMemory({ ...job, provider, trace, signal: stopper.signal }).catch(
          (error: Error) => error,
        )
        clearTimeout(timer)
        const wasDropped = stopper.signal.aborted && stopper.signal.reason !== 'timeout'
        if (outcome instanceof Error)
          trace.end({ ended: wasDropped ? 'cancelled' : 'error', answer: outcome.message, claims: [] })
        else
          trace.end({
            ended: 'finished',
            answer: outcome ? 'The notes were rewritten.' : 'The notes stay as they were.',
            claims: [],
          })
      })
        .catch(onError)
        .finally(() => jobs.get(id) === stopper && jobs.delete(id))
    },
    async stop() {
      const giveUp = setTimeout(() => [...jobs.keys()].map(drop), GRACE_MS)
      await oneAtATime(() => undefined)
      clearTimeout(giveUp)
    },
  }
}
