import { setTimeout as sleep } from 'node:timers/promises'
import type { ServerUpkeep } from '../store/upkeep.ts'
import type { Retention, RetentionOptions } from './retention.ts'

interface ExpiryOptions extends Pick<RetentionOptions, 'settings' | 'between' | 'onError'> {
  upkeep: ServerUpkeep
  /** The settings ask for a limit on the size, which only a file can be kept to. */
  onUnsupported(): void
}

const CHECK_MS = 2000
/** A turn that is labelled less than this before it expires may go all the same. */
const SPARE_EVERY_MS = 600_000

/** Retention for a database that deletes by itself: it is told the age, and which turns to spare. */
export function createExpiry({
  upkeep,
  settings,
  between,
  onUnsupported,
  onError,
}: ExpiryOptions): Omit<Retention, 'enforce'> {
  const stopping = new AbortController()
  let running: Promise<void> | undefined

  async function run(): Promise<void> {
    let done = { settings: '', at: 0 }
    do {
      const { days, maxSize } = settings()
      const now = { settings: JSON.stringify([days, maxSize]), at: Date.now() }
      if (now.settings === done.settings && now.at - done.at < SPARE_EVERY_MS) continue
      try {
        await between(() => upkeep.expireAfter(days))
        if (maxSize) onUnsupported()
        done = now
      } catch (error) {
        onError(error)
      }
    } while (await sleep(CHECK_MS, true, { signal: stopping.signal, ref: false }).catch(() => false))
  }

  return {
    start() {
      running ??= run()
    },
    async stop() {
      stopping.abort()
      await running
    },
  }
}
