import { setTimeout as sleep } from 'node:timers/promises'
import type { Draft, Prompt, Provider, Reply } from '../harness/provider.ts'
import { type Adapter, type Endpoint, type Format, ServerError } from './adapter.ts'
import { failureOf, normalised } from './failures.ts'
import { hasReasoning, refusedReasoning, withoutReasoning } from './refused-reasoning.ts'
import { openLine } from './transport.ts'

// Each SDK is slow to load, so it waits for the first call that needs it.
const ADAPTERS: Record<Format, () => Promise<{ adapter: Adapter }>> = {
  anthropic: () => import('./anthropic.ts'),
  openai: () => import('./responses.ts'),
  compatible: () => import('./chat-completions.ts'),
}

export interface Patience {
  attempts: number
  /** Doubled for each further attempt. */
  firstWaitMs: number
  /** A server that asks for a longer wait is not tried again. */
  longestWaitMs: number
  silenceMs: number
}

function patienceWith({ format }: Endpoint): Patience {
  // A local model says nothing while it loads and reads the prompt. At 300 s, Node's fetch gives up by itself.
  const silenceMs = format === 'compatible' ? 280_000 : 90_000
  return { attempts: 4, firstWaitMs: 500, longestWaitMs: 60_000, silenceMs }
}

const NOTHING = { text: '', thoughts: '', calls: [], usage: null }

export function connect(endpoint: Endpoint, patience: Partial<Patience> = {}): Provider {
  const { attempts, firstWaitMs, longestWaitMs, silenceMs } = { ...patienceWith(endpoint), ...patience }
  const refused = new Set<string>()
  const stale = refusedReasoning()

  async function respond(
    prompt: Prompt,
    signal: AbortSignal,
    onDraft: (draft: Draft) => void,
    onBegun: () => void,
  ): Promise<Reply> {
    const { adapter } = await ADAPTERS[endpoint.format]()
    const without = new Set(refused)
    let messages = stale.leaveOut(prompt.messages)
    let wasStale = false
    for (let attempt = 1; !signal.aborted; ) {
      const line = openLine(adapter.headers(endpoint.key), signal, silenceMs)
      const fetch: typeof line.fetch = async (...request) => {
        const response = await line.fetch(...request)
        if (response.ok) onBegun()
        return response
      }
      let error: unknown
      try {
        const reply = await adapter.ask({ ...prompt, messages }, { endpoint, fetch, without, onDraft })
        // Only now is it known that leaving them out was the cure.
        for (const extra of without) refused.add(extra)
        if (wasStale) stale.remember(prompt.messages)
        if (!signal.aborted) return reply
      } catch (thrown) {
        error = line.failure() ?? normalised(thrown)
      } finally {
        line.close()
      }
      if (signal.aborted) break

      const { kind, cause, fix } = failureOf(error, endpoint, silenceMs)
      if (error instanceof ServerError && [400, 422].includes(error.status)) {
        // Not a retry: the request goes again without the part that was refused, and there are only so many.
        const { message } = error
        const extra = Object.keys(adapter.extras).find((key) => !without.has(key) && adapter.extras[key]?.test(message))
        const isStale = adapter.staleNative.test(message) && messages.some(hasReasoning)
        wasStale ||= isStale
        if (isStale) messages = messages.map(withoutReasoning)
        else if (extra) without.add(extra)
        if (isStale || extra) continue
      }

      const backoff = firstWaitMs * 2 ** (attempt - 1) * (1 - Math.random() / 4)
      const wait = (error instanceof ServerError ? error.retryAfterMs : undefined) ?? backoff
      if (kind !== 'passing' || attempt >= attempts || wait > longestWaitMs) {
        const tries = attempt > 1 ? `, after ${attempt} attempts` : ''
        return { ...NOTHING, stop: kind === 'overflow' ? kind : 'error', error: `${cause}${tries}. ${fix}` }
      }
      attempt++
      onDraft({ text: '', calls: [] })
      await sleep(wait, undefined, { signal }).catch(() => undefined)
    }
    return { ...NOTHING, stop: 'aborted' }
  }

  return {
    vendor: endpoint.format === 'compatible' ? 'openai_compatible' : endpoint.format,
    model: endpoint.model,
    async respond(prompt, { signal, onDraft }) {
      let begun = 0
      const reply = await respond(prompt, signal, onDraft ?? (() => undefined), () => begun++)
      const brokenAttempts = reply.error === undefined ? begun - 1 : begun
      return brokenAttempts > 0 ? { ...reply, brokenAttempts } : reply
    },
  }
}
