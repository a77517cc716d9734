import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { deadlineIn } from '../../store/deadline.ts'
import { ToolError } from '../harness/tool.ts'

export interface Job {
  /** CommonJS that posts one message. As text it runs alike from the sources and from the build, with no loader. */
  source: string
  data: object
  timeMs: number
  /** What to do when it runs out of time or memory. */
  hint: string
}

const slots = pLimit(2)
const MAX_WAITING = 16
const HEAP_MB = 256

/** Runs what a model wrote on a thread of its own, since nothing else can stop it midway. */
export async function inWorker<Answer>({ source, data, timeMs, hint }: Job, signal: AbortSignal): Promise<Answer> {
  if (slots.pendingCount >= MAX_WAITING)
    throw new ToolError('too many searches are running', 'Try again in a few seconds.')
  return slots(async () => {
    signal.throwIfAborted()
    const worker = new Worker(source, {
      eval: true,
      workerData: data,
      env: {},
      execArgv: [],
      // Not passed on to ours, where MCP's protocol may be.
      stdout: true,
      stderr: true,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    })
    const late = deadlineIn(timeMs)
    try {
      const [answer] = await once(worker, 'message', { signal: AbortSignal.any([signal, late]) })
      return answer
    } catch (error) {
      if (late.aborted) throw new ToolError(`stopped after ${timeMs / 1000} s`, hint)
      if (error instanceof RangeError || (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY')
        throw new ToolError('it ran out of memory', hint)
      throw error
    } finally {
      await worker.terminate()
    }
  })
}
