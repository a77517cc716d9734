import { OtlpRefusal } from '../../collector/otlp/reply.ts'
import { ANY_SENDER, type Caller } from '../access/caller.ts'
import { hashOf } from '../access/keyring.ts'
import type { Answer } from '../types.ts'

type Settings = Answer<'GET /api/collector-settings'>

/** What the main node has said. While it cannot be reached, its last word stands. */
export interface MainNodeSettings {
  /** Both throw an `OtlpRefusal` until it has answered once: nothing may be stored unchecked or unredacted. */
  current(): Settings
  identify(key: string | undefined): Caller | null
  /** Others can reach this node, so it takes keys whatever the main node does. */
  isExposed: boolean
  stop(): void
}

/** The main node answers, and refuses this collector's key. Its last word would then stand for ever, so it is dropped. */
export class ShutOutError extends Error {}

interface Options {
  ask(): Promise<Settings>
  isExposed: boolean
  onError(error: unknown): void
}

/** So long a revoked key may still be let in, and a new one refused. */
const REFRESH_MS = 2000

/** Resolves once the main node has been asked for the first time, whether or not it answered. */
export async function followMainNode({ ask, isExposed, onError }: Options): Promise<MainNodeSettings> {
  let known: Settings | undefined
  let timer: NodeJS.Timeout | undefined
  let isStopped = false

  async function refresh(): Promise<void> {
    try {
      known = await ask()
    } catch (error) {
      if (error instanceof ShutOutError) known = undefined
      onError(error)
    }
    if (!isStopped) timer = setTimeout(refresh, REFRESH_MS).unref()
  }
  await refresh()

  function current(): Settings {
    if (!known)
      throw new OtlpRefusal(503, 'This collector has no settings from its main node. Send the request again shortly.')
    return known
  }

  return {
    current,
    isExposed,
    identify(key) {
      const { keysRequired, keys } = current()
      if (!keysRequired && !isExposed) return ANY_SENDER
      const hash = hashOf(key ?? '')
      return keys.find((one) => one.hash === hash) ?? null
    },
    stop() {
      isStopped = true
      clearTimeout(timer)
    },
  }
}
