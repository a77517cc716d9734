import { formatCount, formatDuration } from '../../store/format.ts'
import type { Settings } from './agent.ts'
import type { Prompt, Reply } from './provider.ts'

/** The steps, tokens and time of one run. */
export interface Budget {
  /** Aborts when the run is cancelled, or its time is up. */
  signal: AbortSignal
  timeLimit: string
  /** Names the limit that makes this step the last, if one does. */
  takeStep(): string | undefined
  spend(prompt: Prompt, reply: Reply): void
  /** The clock stands still while a person decides. */
  paused<Result>(wait: () => Promise<Result>): Promise<Result>
  stop(): void
}

/** The last step begins once this share of the time has gone, or sooner where steps are slow. */
const LAST_CALL_AT = 0.8

export function createBudget({ maxSteps, maxTokens, maxSeconds }: Settings, cancelled: AbortSignal): Budget {
  const timeUp = new AbortController()
  const timeLimit = `the time limit of ${formatDuration(maxSeconds * 1000)}`
  let [steps, tokens, lastCallTokens] = [0, 0, 0]
  let deadline = Date.now() + maxSeconds * 1000
  const arm = (): NodeJS.Timeout => setTimeout(() => timeUp.abort(), deadline - Date.now())
  let timer = arm()
  let leftAtLastStep = maxSeconds * 1000

  return {
    signal: AbortSignal.any([cancelled, timeUp.signal]),
    timeLimit,
    takeStep() {
      if (++steps >= maxSteps) return `the limit of ${formatCount(maxSteps, 'step')}`
      // Prompts only grow, so there is no room for another call after this one.
      if (tokens + 2 * lastCallTokens >= maxTokens) return `the limit of ${formatCount(maxTokens, 'token')}`
      const left = deadline - Date.now()
      const lastStepMs = leftAtLastStep - left
      leftAtLastStep = left
      return left < Math.max(2 * lastStepMs, (1 - LAST_CALL_AT) * maxSeconds * 1000) ? timeLimit : undefined
    },
    spend(prompt, { usage, text, calls }) {
      lastCallTokens = usage ? usage.input + usage.output : estimateTokens([prompt, text, calls])
      tokens += lastCallTokens
    },
    async paused(wait) {
      const since = Date.now()
      clearTimeout(timer)
      try {
        return await wait()
      } finally {
        deadline += Date.now() - since
        timer = arm()
      }
    },
    stop: () => clearTimeout(timer),
  }
}

/** On the high side for English, and about right for JSON, ids and other scripts. */
export function estimateTokens(content: unknown): number {
  return Math.ceil(
    Buffer.byteLength(JSON.stringify(content, (key, value) => (key === 'native' ? undefined : value))) / 3,
  )
}
